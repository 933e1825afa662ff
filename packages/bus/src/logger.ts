import { InputError } from "@planmesh/contracts";
import type { Environment } from "@planmesh/settings";
import { destination, type Logger, levels, pino } from "pino";

export type { Logger };

const UNWRITTEN_BYTES = 4_000_000;

/** JSON lines, to `file` or to standard error. */
export function createLogger(environment: Environment, file?: string): Logger {
  const level = environment.PLANMESH_LOG_LEVEL || "info";
  if (level !== "silent" && !(level in levels.values)) {
    throw new InputError(`PLANMESH_LOG_LEVEL is "${level}". Use debug, info, warn, error or silent.`);
  }
  const stream = destination({ dest: file ?? 2, mkdir: file !== undefined, sync: true, maxLength: UNWRITTEN_BYTES });
  let isReported = file === undefined;
  // The work goes on without its log. Lines wait, and are written once they can be.
  stream.on("error", (error: Error) => {
    if (!isReported) process.stderr.write(`Can't write the log ${file}: ${error.message}\n`);
    isReported = true;
  });
  return pino({ level }, stream);
}
