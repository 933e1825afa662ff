import { existsSync } from "node:fs";
import { appendFile, mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Git } from "./git.ts";

const NAME = "planmesh";
/** `merge-graph.ts`, as it is bundled beside the command. */
const BUNDLED = join(import.meta.dirname, "merge-graph.js");
const BY_LINES = "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B";

/** For the shell, and then for git's placeholders. */
const quoted = (word: string): string => `'${word.replaceAll("'", "'\\''").replaceAll("%", "%%")}'`;

/**
 * Has git merge `planmesh.yaml`, or a README that Planmesh wrote, by what it says, in this clone, unless the user has chosen another way. Where the script
 * finds a conflict, or has gone, git merges by lines as usual.
 */
export async function registerMergeDriver(git: Git, file: string, script = BUNDLED): Promise<void> {
  if (!existsSync(script)) return;
  const chosen = (await git.run(["check-attr", "-z", "merge", "--", file])).split("\0")[2];
  if (chosen !== NAME && chosen !== "unspecified") return;
  const [key, command] = [
    `merge.${NAME}.driver`,
    `${quoted(process.execPath)} ${quoted(script)} %O %A %B || ${BY_LINES}`,
  ];
  if ((await git.ask("config", "--local", key)) !== command) await git.attempt(["config", "--local", key, command]);
  if (chosen === NAME) return;
  const attributes = await git.run(["rev-parse", "--path-format=absolute", "--git-path", "info/attributes"]);
  await mkdir(dirname(attributes), { recursive: true });
  await appendFile(attributes, `\n${file} merge=${NAME}\n`);
}
