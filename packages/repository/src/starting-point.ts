import { GRAPH_FILE, LOCK_FILE, type Manifest } from "@planmesh/contracts";
import type { Location } from "./location.ts";
import { committedLike } from "./own-lines.ts";

const COMMITS_SEARCHED = 200;

interface Found {
  base: Manifest;
  readFound(hash: string): Promise<Uint8Array>;
}

/**
 * The commit that a waiting branch starts from, when files that the run revised have changed since it began. A branch
 * on a later commit would undo, without a conflict, whatever people have committed to them. In a built project it is
 * the commit that brought in the lock, or the plan, that the run found; elsewhere, the last with those files as found.
 */
export async function startingPoint(
  { git, prefix }: Location,
  { base, readFound }: Found,
  head: string,
  contested: readonly string[],
): Promise<string> {
  const marker =
    [LOCK_FILE, GRAPH_FILE].find((path) => base[path] && base[LOCK_FILE]) ??
    (contested.includes(LOCK_FILE) && base[GRAPH_FILE] ? GRAPH_FILE : undefined);
  const paths = marker ? [marker] : contested.slice(0, 100);
  const log = await git.run([
    "rev-list",
    `--max-count=${COMMITS_SEARCHED}`,
    head,
    "--",
    ...paths.map((it) => prefix + it),
  ]);
  const touching = log.split("\n").filter(Boolean);
  const isAsFound = async (commit: string, path: string): Promise<boolean> => {
    const [hash, id] = [base[path], await git.resolve(`${commit}:${prefix}${path}`)];
    if (!hash || !id) return !hash && !id;
    const found = await readFound(hash);
    return (await committedLike(git, prefix + path, { id, mode: "" }, found)).equals(found);
  };
  const fits = async (commit: string): Promise<boolean> => {
    for (const path of paths) if (!(await isAsFound(commit, path))) return false;
    return true;
  };
  let fallback = marker && touching[0];
  for (const name of marker ? touching : [head, ...touching.map((commit) => `${commit}^`)]) {
    const commit = await git.resolve(name);
    if (commit && (await fits(commit))) return commit;
    if (commit !== head) fallback ??= commit;
  }
  return fallback ?? head;
}

/** A merge takes a branch's side, with no conflict, of any file that has not changed since the branch began. */
export async function wouldOverwrite({ git }: Location, start: string, committed: readonly string[]): Promise<boolean> {
  if (committed.length === 0) return false;
  const changedSince = await git.differing(start, "HEAD");
  return committed.some((path) => !changedSince.includes(path));
}
