import { InputError, messageOf } from "@planmesh/contracts";
import type { Environment } from "@planmesh/settings";
import { BubblewrapUnavailableError, openBubblewrap } from "./bubblewrap/bubblewrap.ts";
import type { Sandbox, SandboxKind } from "./sandbox.ts";
import { openUnconfined } from "./unconfined.ts";

export interface SandboxOptions {
  kind?: SandboxKind | undefined;
  environment: Environment;
}

/** Opens the named sandbox, or the first that works here. Throws an `InputError` that names the fix. */
export async function openSandbox({ kind, environment }: SandboxOptions): Promise<Sandbox> {
  if (kind === "none") return openUnconfined(environment);
  if (kind === "bubblewrap") return openBubblewrap(environment);
  if (kind === "docker") return loadDocker(environment);
  if (kind) throw new InputError(`There is no sandbox "${kind}". Choose bubblewrap, docker or none.`);
  try {
    return await openBubblewrap(environment);
  } catch (bubblewrapFault) {
    if (!(bubblewrapFault instanceof BubblewrapUnavailableError)) throw bubblewrapFault;
    return loadDocker(environment).catch((dockerFault: unknown) => {
      throw new InputError(
        [
          "No sandbox can start, and generated code needs one. Fix either of these:",
          `- ${bubblewrapFault.message}`,
          `- ${messageOf(dockerFault)}`,
          "To run generated code with all your own rights instead, pass --sandbox none.",
        ].join("\n"),
      );
    });
  }
}

async function loadDocker(environment: Environment): Promise<Sandbox> {
  const { openDocker } = await import("./docker/docker.ts");
  return openDocker(environment);
}
