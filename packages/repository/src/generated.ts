import { LOCK_FILE } from "@planmesh/contracts";
import { hashOf } from "@planmesh/contracts/hash";
import { parseLock } from "@planmesh/graph";
import { Git } from "./git.ts";

const COMMITS_SEARCHED = 50;

/** A component's module as a model last left it, if the git history has that. */
export async function lastGenerated(folder: string, id: string, path: string): Promise<string | undefined> {
  const git = new Git(folder);
  const commits = await git.ask("log", `--max-count=${COMMITS_SEARCHED}`, "--format=%H", "--", path);
  for (const commit of commits?.split("\n").filter(Boolean) ?? []) {
    const { output: content } = await git.attempt(["cat-file", "blob", `${commit}:./${path}`]);
    const lock = await git.ask("cat-file", "blob", `${commit}:./${LOCK_FILE}`);
    if (lock?.includes(hashOf(content)) && parseLock(lock).components[id]?.code?.author !== "person")
      return content.toString();
  }
  return undefined;
}
