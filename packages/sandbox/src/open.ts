import { InputError } from "@planmesh/contracts";
import type { Environment } from "@planmesh/servers";
import { openBubblewrap } from "./bubblewrap.ts";
import type { Sandbox, SandboxKind } from "./sandbox.ts";
import { openUnconfined } from "./unconfined.ts";

export interface SandboxOptions {
  kind?: SandboxKind | undefined;
  environment: Environment;
}

/** Opens the named sandbox, or the first that works here. Throws an `InputError` that names the fix. */
export async function openSandbox({ kind, environment }: SandboxOptions): Promise<Sandbox> {
  if (kind === "none") return openUnconfined(environment);
  if (kind === "docker") throw new InputError("The Docker sandbox is not available yet.");
  return openBubblewrap(environment);
}
