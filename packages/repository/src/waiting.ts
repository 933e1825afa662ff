import { GRAPH_FILE, LOCK_FILE } from "@planmesh/contracts";
import { leaveOnBranch } from "./branches.ts";
import type { Delivered, Work } from "./delivery.ts";
import { Git } from "./git.ts";
import { findFiles } from "./hashes.ts";
import type { Location } from "./location.ts";
import { committedLike } from "./own-lines.ts";
import { commitWhole, prepare } from "./result-commit.ts";

const COMMITS_SEARCHED = 200;

/**
 * The commit that a waiting branch starts from, when files that the run revised have changed since it began. A branch
 * on a later commit would undo, without a conflict, whatever people have committed to them. In a built project it is
 * the commit that brought in the lock, or the plan, that the run found; elsewhere, the last with those files as found.
 */
async function startingPoint(
  { git, prefix }: Location,
  { base, readFound }: Work,
  head: string,
  contested: readonly string[],
): Promise<string> {
  const isFirstBuild = base[GRAPH_FILE] && contested.includes(LOCK_FILE);
  const marker = base[LOCK_FILE] ? LOCK_FILE : isFirstBuild && GRAPH_FILE;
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
  let fallback = marker ? touching[0] : undefined;
  for (const name of marker ? touching : [head, ...touching.map((commit) => `${commit}^`)]) {
    const commit = await git.resolve(name);
    if (commit && (await fits(commit))) return commit;
    if (commit !== head) fallback ??= commit;
  }
  return fallback ?? head;
}

/** A merge takes a branch's side, with no conflict, of any file that has not changed since the branch began. */
async function wouldOverwrite({ git }: Location, start: string, committed: readonly string[]): Promise<boolean> {
  if (committed.length === 0) return false;
  const changedSince = await git.differing(start, "HEAD");
  return committed.some((path) => !changedSince.includes(path));
}

export async function wait(work: Work, commit: string | undefined, obstacles: string[]): Promise<Delivered> {
  const { location, run, notes } = work;
  const branch = commit ? await leaveOnBranch(location, work.branch, commit, run) : work.branch;
  return { commit, branch, unrelated: false, overtaken: false, obstacles, uncommitted: [], notes };
}

/** For a result whose files have changed under it: a branch whose merge shows each conflict, and undoes nothing. */
export async function waitForMerge(work: Work, head: string, obstacles: string[]): Promise<Delivered> {
  const { location, result, message } = work;
  const contested = work.revisions.filter(({ disk }) => disk === "edited");
  const paths = contested.map(({ path }) => path);
  const start = await startingPoint(location, work, head, paths);
  const [dirty, present] = [await new Git(location.folder).uncommitted(paths), findFiles(location.folder, paths)];
  const committed = contested.filter(
    ({ path, target }) => present.has(path) && !dirty.has(path) && work.index.has(target),
  );
  const unrelated = await wouldOverwrite(
    location,
    start,
    committed.map(({ target }) => target),
  );
  const { commit } = await (unrelated ? commitWhole(work, undefined, result, message) : prepare(work, start));
  return { ...(await wait(work, commit, obstacles)), unrelated, overtaken: true };
}
