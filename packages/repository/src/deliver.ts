import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { GRAPH_FILE, LOCK_FILE, type Manifest } from "@planmesh/contracts";
import { advanceHead, type Changes, makeCommit, waitForIndex, withoutEdits } from "./commit.ts";
import { type Files, isObstructed, manifestOf, readFiles, removeFile, writeWhole } from "./disk.ts";
import { Git } from "./git.ts";

export interface Delivery {
  folder: string;
  /** The files on disk as the run found them. */
  base: Manifest;
  /** The content of one of those, by its hash. */
  readFound(hash: string): Promise<Uint8Array>;
  result: Files;
  message: string;
  /** Where the result goes if it can't go into the working tree. */
  branch: string;
  /** Leave the working tree alone in any case. */
  branchOnly?: boolean;
}

export interface Delivered {
  /** Absent when nothing had to be committed. */
  commit?: string | undefined;
  /** Present when the working tree was left alone. */
  branch?: string;
  /** The branch shares no history with the repository, which never held what the run started from. */
  unrelated?: boolean;
  /** The files are no longer those that the run found, so only a merge can bring the result in. */
  overtaken?: boolean;
  /** What stood in the way. */
  obstacles: string[];
  /** Files of the project that hold a person's uncommitted edits. */
  uncommitted: string[];
}

/**
 * Before a project's first build, its plan is committed as its author wrote it; and in a repository with no
 * commit yet, so is the rest that the run was given. Nothing that a run then revises can be lost.
 */
async function commitAsFound(git: Git, { base }: Delivery, onDisk: Files, now: Manifest): Promise<void> {
  if (base[LOCK_FILE] || !base[GRAPH_FILE]) return;
  const head = await git.head();
  const found = (head ? [GRAPH_FILE] : Object.keys(base)).filter((path) => now[path] === base[path]);
  const changes = new Map(found.map((path) => [path, onDisk.get(path)]));
  await advanceHead(git, head, await makeCommit(git, head, changes, "Add the plan"), found);
}

async function isMidOperation(git: Git): Promise<boolean> {
  const heads = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"];
  return (await Promise.all(heads.map((head) => git.ask("rev-parse", "--verify", "--quiet", head)))).some(Boolean);
}

/** Paths whose staged text is neither the committed nor the working one, and so exists nowhere else. */
async function stagedOnly(git: Git): Promise<Set<string>> {
  const [staged, unstaged] = await Promise.all([git.differing("--cached"), git.differing()]);
  return new Set(staged.filter((path) => unstaged.includes(path)));
}

/**
 * The commit that brought in the lock, or the plan, that the run started from. A branch on a later one would
 * undo, without a conflict, whatever people have committed to the run's files since.
 */
async function startingPoint(git: Git, { base, readFound }: Delivery): Promise<string | undefined> {
  const path = base[LOCK_FILE] ? LOCK_FILE : GRAPH_FILE;
  const blob = base[path] && (await git.run(["hash-object", "--stdin"], await readFound(base[path])));
  const commits = (await git.run(["log", "--format=%H", "--", path])).split("\n").filter(Boolean);
  for (const commit of commits) if ((await git.ask("rev-parse", `${commit}:./${path}`)) === blob) return commit;
  return commits[0] ?? git.head();
}

/** A merge takes a branch's side, with no conflict, of any file that has not changed since the branch began. */
async function wouldOverwrite(git: Git, start: string, committed: readonly string[]): Promise<boolean> {
  if (committed.length === 0) return false;
  const changedSince = await git.differing(start, "HEAD");
  return committed.some((path) => !changedSince.includes(path));
}

/**
 * Writes a run's result into the working tree and commits it, provided that the files are still as the run
 * found them and that no uncommitted text would be overwritten. Otherwise it leaves a branch. A delivery that
 * was cut short can be made again.
 */
export async function deliver(delivery: Delivery): Promise<Delivered> {
  const { folder, base, result, message, branch, branchOnly } = delivery;
  await mkdir(folder, { recursive: true });
  const git = new Git(folder);
  if (!(await git.isRepository())) await git.run(["init", "--quiet", "--initial-branch=main"]);
  const wanted = manifestOf(result);
  const paths = Object.keys({ ...base, ...wanted });
  const onDisk = await readFiles(folder, paths);
  const now = manifestOf(onDisk);
  const midOperation = await isMidOperation(git);
  if (!midOperation) await commitAsFound(git, delivery, onDisk, now);

  const [head, uncommitted, staged] = await Promise.all([git.head(), git.uncommitted(paths), stagedOnly(git)]);
  const revised = paths.filter((path) => wanted[path] !== base[path]);
  const changes: Changes = new Map(revised.map((path) => [path, result.get(path)]));
  const edited = paths.filter((path) => now[path] !== base[path] && now[path] !== wanted[path]);
  const obstacles = edited.map((path) =>
    base[path] ? `${path} has changed since the run began` : `${path} is there already`,
  );
  if (midOperation) obstacles.push("a merge is under way");
  const partly = new Set<string>();
  for (const path of revised.filter((other) => !edited.includes(other))) {
    if (await isObstructed(folder, path)) obstacles.push(`a link or a folder is in the way of ${path}`);
    const [found, next] = [base[path], result.get(path)];
    if (!found || !now[path] || path === LOCK_FILE || !(uncommitted.has(path) || staged.has(path))) continue;
    const separated =
      next && !staged.has(path) ? await withoutEdits(git, path, await delivery.readFound(found), next) : undefined;
    const isWritten = now[path] === wanted[path];
    if (separated && (separated.keepsEdits || isWritten)) changes.set(path, separated.content);
    else obstacles.push(`${path} has uncommitted edits where the run changed it`);
    if (!separated || !next || Buffer.compare(separated.content, next) !== 0) partly.add(path);
  }

  const contested = edited.filter((path) => changes.has(path));
  const start = contested.length > 0 && head ? await startingPoint(git, delivery) : head;
  const committed = contested.filter((path) => now[path] && !uncommitted.has(path));
  const unrelated = start !== undefined && (await wouldOverwrite(git, start, committed));
  const commit = await makeCommit(git, unrelated ? undefined : start, unrelated ? result : changes, message);
  const untouched = paths.filter(
    (path) => uncommitted.has(path) && now[path] && (!changes.has(path) || partly.has(path)),
  );
  if (branchOnly || obstacles.length > 0) {
    if (commit) await git.run(["update-ref", `refs/heads/${branch}`, commit]);
    return { commit, branch, unrelated, overtaken: edited.length > 0, obstacles, uncommitted: untouched };
  }
  if (revised.length > 0) await waitForIndex(git);
  for (const path of revised.filter((other) => now[other] !== wanted[other])) {
    const content = result.get(path);
    await (content ? writeWhole(join(folder, path), content) : removeFile(folder, path));
  }
  await advanceHead(git, head, commit, revised);
  return { commit: commit === head ? undefined : commit, obstacles, uncommitted: untouched };
}
