import { HaltError, PermanentError, TransientError } from "@planmesh/contracts";
import { fingerprint } from "@planmesh/contracts/hash";
import { checkInstalled, InstallFailure } from "@planmesh/ecosystems";
import { providing, type Toolchain } from "@planmesh/sandbox";
import { textOf, type Workspace } from "@planmesh/target-tools";
import { profileOf } from "@planmesh/targets";
import { outputTail } from "./verdict.ts";

/** A program that still runs by then has started. */
const START_MS = 4_000;
const DOES_NOT_LOAD = /No module named|\b(ImportError|ERR_MODULE_NOT_FOUND)\b|Cannot find (module|package)/;
const [NOT_EXECUTABLE, NOT_FOUND] = [126, 127];

export interface CleanStart {
  /** Why the install commands fail, which is the manifest's fault; and why the entry then does not load. */
  install?: string;
  entry?: string;
  unchecked?: string;
}

/** What an install sees of the source. Under `src/`, the names of packages make no difference to it. */
function layoutOf({ project, files }: Workspace): string[] {
  const modules = [...files.keys()].filter(profileOf(project.target).isModule);
  const depth = modules.every((path) => path.startsWith("src/")) ? 1 : 2;
  return [...new Set(modules.map((path) => path.split("/").slice(0, depth).join("/")))].sort();
}

/** Projects that differ only in their names and their code share an install. */
function keyOf(workspace: Workspace, commands: string[]): string {
  const { project, files } = workspace;
  const own = [project.name, project.name.toLowerCase(), project.entry ?? ""].map((text) => JSON.stringify(text));
  const manifests = profileOf(project.target)
    .projectFiles.filter((path) => !["README.md", ".gitignore"].includes(path))
    .map((path) => own.reduce((text, word) => text.replaceAll(word, '""'), textOf(files, path) ?? ""));
  return `clean-${fingerprint([commands, manifests, layoutOf(workspace)])}`;
}

/** Runs the printed install commands on a copy of the tree, and keeps the folder that they make. */
function installCleanly(workspace: Workspace, folder: string): Promise<Toolchain> {
  const { sandbox, project, signal } = workspace;
  const { install } = profileOf(project.target).commands(project);
  // The README is written when the run ends, and a manifest may name it.
  const files = new Map([["README.md", new Uint8Array()], ...workspace.files]);
  return sandbox.toolchain(keyOf(workspace, install), async (step, path) => {
    const script = ["exec 2>&1", ...install, `mv ${folder} "$0"`].join("\n");
    const environment = { npm_config_prefer_offline: "true", npm_config_audit: "false" };
    const result = await step({ argv: ["sh", "-ec", script, path], files, environment, signal });
    checkInstalled(result, `In a clean copy, \`${install.join(" && ")}\``);
  });
}

/** Without a sandbox, no package's own script may run. */
function folderOf({ sandbox, project }: Workspace): string | undefined {
  return sandbox.kind === "none" ? undefined : profileOf(project.target).installed?.folder;
}

/** Begins the install beside other work, once the tree shows the project's layout. `cleanStart` reports its faults. */
export function warmCleanStart(workspace: Workspace, isWhole: boolean): void {
  const folder = folderOf(workspace);
  if (!folder || !(isWhole || layoutOf(workspace).join() === "src")) return;
  installCleanly({ ...workspace, signal: undefined }, folder).catch(() => undefined);
}

/** An installer's last lines only say that it gave up. */
function causesIn(output: string): string {
  const lines = output.split("\n").slice(1);
  const errors = lines.filter(
    (line) => /error|exception|unavailable|not found/i.test(line) && !/^\s*(raise|File) /.test(line),
  );
  return outputTail({
    output: (errors.length > 0 ? errors : lines).map((line) => line.trim().slice(0, 300)).join("\n"),
  });
}

/** Installs and starts the project with the commands that are printed for a person. */
export async function cleanStart(workspace: Workspace): Promise<CleanStart> {
  const { sandbox, project, files, signal } = workspace;
  const folder = folderOf(workspace);
  if (!folder) return {};
  let toolchain: Toolchain;
  try {
    toolchain = await installCleanly(workspace, folder);
  } catch (error) {
    if (error instanceof InstallFailure)
      return { install: `${error.message.split("\n")[0]}\n${causesIn(error.message)}` };
    if (![TransientError, HaltError, PermanentError].some((kind) => error instanceof kind)) throw error;
    return { unchecked: `${(error as Error).message.split("\n")[0]} Build again once that is put right.` };
  }
  if (!project.entry) return {};
  const entry = project.entry.replaceAll(/ +[<[].*/g, "");
  const script = [...(profileOf(project.target).installed?.enter ?? []), `exec ${entry}`].join("\n");
  const links = { [folder]: `${toolchain.path}/${folder}` };
  const command = { argv: ["sh", "-c", script], files, links, limits: { timeMs: START_MS }, signal };
  const { exitCode, stderr } = await sandbox.run({ ...command, ...providing({ env: project.env }) }, toolchain);
  const crashed = exitCode === NOT_EXECUTABLE || exitCode === NOT_FOUND || (exitCode && DOES_NOT_LOAD.test(stderr));
  return crashed ? { entry: `In a clean copy, \`${entry}\` does not start:\n${outputTail({ output: stderr })}` } : {};
}
