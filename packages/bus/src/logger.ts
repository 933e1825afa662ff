import { InputError } from "@planmesh/contracts";
import type { Environment } from "@planmesh/settings";
import { destination, type Logger, levels, pino } from "pino";

export type { Logger };

/** JSON lines, to `file` or to standard error. */
export function createLogger(environment: Environment, file?: string): Logger {
  const level = environment.PLANMESH_LOG_LEVEL || "info";
  if (level !== "silent" && !(level in levels.values)) {
    throw new InputError(`PLANMESH_LOG_LEVEL is "${level}". Use debug, info, warn, error or silent.`);
  }
  return pino({ level }, destination({ dest: file ?? 2, mkdir: file !== undefined, sync: true }));
}
