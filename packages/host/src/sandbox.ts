import { messageOf } from "@planmesh/contracts";
import { openSandbox, type Sandbox, type SandboxKind } from "@planmesh/sandbox";
import { textSetting } from "@planmesh/settings";
import type { HostRequest } from "./request.ts";

/** Only a shipped recording, whose code is known, may go on without a sandbox that was not declined by name. */
export async function sandboxFor({ environment, trusted, notify }: HostRequest): Promise<Sandbox> {
  const kind = textSetting(environment, "PLANMESH_SANDBOX") as SandboxKind | undefined;
  try {
    return await openSandbox({ kind, environment });
  } catch (error) {
    if (kind || !trusted) throw error;
    notify(
      `${messageOf(error)}\nThis demo's code is a recording that ships with Planmesh, so its tests run without a sandbox.`,
    );
    return openSandbox({ kind: "none", environment });
  }
}

export async function withSandbox<Value>(
  request: HostRequest,
  use: (sandbox: Sandbox) => Promise<Value>,
): Promise<Value> {
  const sandbox = await sandboxFor(request);
  try {
    return await use(sandbox);
  } finally {
    await sandbox.close();
  }
}
