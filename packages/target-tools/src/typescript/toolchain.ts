import { InputError } from "@planmesh/contracts";
import type { Command, CommandResult, Toolchain } from "@planmesh/sandbox";
import { LOCK } from "@planmesh/targets/typescript";
import { keyOf } from "../files.ts";
import type { Workspace } from "../tools.ts";
import { readLock, readManifest, wantedBy } from "./manifest.ts";
import { runNpm } from "./npm.ts";

/** The installed packages that the workspace's lock file pins. Projects with the same pins share them. */
export function toolchainOf({ sandbox, files }: Workspace): Promise<Toolchain> {
  const lock = readLock(files);
  if (lock?.packages === undefined) throw new InputError(`${LOCK} is missing or too old. Run npm install to write it.`);
  const { "": root = {}, ...pinned } = lock.packages;
  const request = { ...wantedBy(root), overrides: readManifest(files).overrides };
  // Without a sandbox, no package's own script may run.
  const action = sandbox.kind === "none" ? "install" : "build";
  return sandbox.toolchain(keyOf(`npm-${action}`, JSON.stringify(pinned)), (step, folder) =>
    runNpm(step, { action, folder, request, lock }),
  );
}

/** Runs a command with the project's packages as its `node_modules`, and their programs on its PATH. */
export async function runInProject(workspace: Workspace, command: Command): Promise<CommandResult> {
  const toolchain = await toolchainOf(workspace);
  return workspace.sandbox.run(
    {
      ...command,
      files: new Map([...command.files].filter(([path]) => !path.startsWith("node_modules/"))),
      links: { node_modules: `${toolchain.path}/node_modules` },
      pathPrefix: [`${toolchain.path}/bin`, `${toolchain.path}/node_modules/.bin`],
      ...(workspace.signal ? { signal: workspace.signal } : {}),
    },
    toolchain,
  );
}
