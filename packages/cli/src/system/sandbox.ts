import { messageOf } from "@planmesh/contracts";
import { openSandbox, type Sandbox, type SandboxKind } from "@planmesh/sandbox";
import { textSetting } from "@planmesh/settings";
import type { Context } from "../context.ts";

/** Only a shipped recording, whose code is known, may go on without a sandbox that was not declined by name. */
export async function sandboxFor({ environment, command, flags, output }: Context): Promise<Sandbox> {
  const kind = textSetting(environment, "PLANMESH_SANDBOX") as SandboxKind | undefined;
  try {
    return await openSandbox({ kind, environment });
  } catch (error) {
    if (kind || command !== "demo" || flags.live || flags.replay) throw error;
    output.tell(
      messageOf(error),
      "This demo's code is a recording that ships with Planmesh, so its tests run without a sandbox.",
    );
    return openSandbox({ kind: "none", environment });
  }
}

export async function withSandbox<Value>(context: Context, use: (sandbox: Sandbox) => Promise<Value>): Promise<Value> {
  const sandbox = await sandboxFor(context);
  try {
    return await use(sandbox);
  } finally {
    await sandbox.close();
  }
}
