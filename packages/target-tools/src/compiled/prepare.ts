import { HaltError, TransientError } from "@planmesh/contracts";
import { checkInstalled, findSetup, InstallFailure } from "@planmesh/ecosystems";
import type { Files } from "@planmesh/sandbox";
import { bytesOf, keyOf, textOf } from "../files.ts";
import { type Packages, packageChanges } from "../package-changes.ts";
import { scaffoldIgnoreFile } from "../scaffold.ts";
import type { Prepared, Workspace } from "../tools.ts";
import type { CompiledLanguage } from "./language.ts";

/** The manifest and the lock as `script` leaves them. The registry is asked once for each script and pair of files. */
async function pinned({ sandbox, files, signal }: Workspace, script: string, paths: string[]): Promise<Files> {
  const copy = (from: string, to: string): string[] => [
    "sh",
    "-c",
    `cp "$1"/${paths[0]} "$1"/${paths[1]} "$2"`,
    "sh",
    from,
    to,
  ];
  const key = keyOf("pins", JSON.stringify([script, paths.map((path) => textOf(files, path))]));
  const folder = await sandbox.toolchain(key, async (step, path) => {
    const argv = ["sh", "-ec", `exec 2>&1\n${script}\ntouch ${paths.join(" ")}\nexec "$@"`, "sh", ...copy(".", path)];
    const given = new Map([...files].filter(([file]) => paths.includes(file)));
    checkInstalled(await step({ argv, files: given, signal }), "Choosing the packages' versions");
  });
  const read = await sandbox.run({ argv: copy(folder.path, "."), files: new Map(), collect: paths, signal }, folder);
  if (read.exitCode !== 0) throw new TransientError(`The pinned versions could not be read back. ${read.stderr}`);
  return read.collected;
}

export async function prepare(language: CompiledLanguage, workspace: Workspace, earlier?: Packages): Promise<Prepared> {
  const { project, files } = workspace;
  const setup = findSetup(files, { install: language.install });
  const missing = await setup.missingTools(workspace);
  if (missing.length > 0) throw new HaltError(missing.join("\n"));
  const changes = packageChanges(project, earlier, language.nameOf);
  const script = language.pinScript(project, textOf(files, language.manifest), changes);
  const prepared = scaffoldIgnoreFile(files, language.ignored);
  try {
    const pins = await pinned(workspace, script, [language.manifest, language.lock]);
    for (const [path, bytes] of pins) if (textOf(pins, path) !== (textOf(files, path) ?? "")) prepared.set(path, bytes);
    const samples = Object.entries(language.samples(project)).map(([path, text]) => [path, bytesOf(text)] as const);
    await setup.runCommand(
      { ...workspace, files: language.completed(new Map([...files, ...prepared, ...samples])) },
      "true",
    );
    return { files: prepared, problems: [] };
  } catch (error) {
    if (error instanceof InstallFailure) return { files: new Map(), problems: [error.message] };
    throw error;
  }
}
