import { chmod } from "node:fs/promises";
import { join } from "node:path";
import { InputError, NotFoundError } from "@planmesh/contracts";
import { moveBranch, workTreeOf } from "./branches.ts";
import { applyDifference, commitTree, entriesBetween } from "./commit.ts";
import { statOf, withScratch } from "./disk.ts";
import { terminated } from "./git.ts";
import { type Location, requireRepository } from "./location.ts";
import { operationInProgress } from "./operations.ts";
import { updateWorkingTree } from "./pending.ts";
import { commitOf, type RunCommit, rememberCommit, runCommits } from "./run-commits.ts";
import { gitAside, surround } from "./staging.ts";
import { withTurn } from "./turns.ts";

export interface Reverted {
  run: string;
  /** The commit that reverts the run's. */
  commit: string;
  /** Its branch, if that is not the current one. */
  branch?: string;
}

async function find(
  location: Location,
  run: string | undefined,
  isCandidate: (record: RunCommit) => boolean,
): Promise<RunCommit & { parent: string }> {
  const { git, folder } = location;
  const record = run === undefined ? runCommits(location).find(isCandidate) : commitOf(location, run);
  if (!record && run === undefined) throw new NotFoundError(`No run has left a commit in ${folder}.`);
  if (!record) throw new NotFoundError(`Run ${run} made no commit in ${folder}. See the runs with: planmesh runs`);
  if (!(await git.resolve(`${record.commit}^{commit}`)))
    throw new NotFoundError(`Git no longer has commit ${record.commit.slice(0, 7)}, of run ${record.run}.`);
  return { ...record, parent: (await git.resolve(`${record.commit}^`)) ?? (await git.run(["mktree"])) };
}

/** A run's commit as a patch. With no run named, the latest that made one. */
export async function diffOf(folder: string, run?: string): Promise<{ run: string; commit: string; patch: string }> {
  const location = requireRepository(folder);
  const { parent, commit, ...record } = await find(location, run, () => true);
  const patch = await location.git.bytes(["diff-tree", "-p", "--find-renames", "--textconv", parent, commit, "--"]);
  return { run: record.run, commit, patch: patch.toString() };
}

/** The files that differ between two commits, as a checkout of the second gives them. */
async function checkOut(
  location: Location,
  scratch: string,
  from: string,
  to: string,
): Promise<Map<string, string | undefined>> {
  const { top } = location;
  const entries = await entriesBetween(location.git, from, to);
  const kept = new Set([...entries].filter(([, { mode }]) => Number(mode) !== 0).map(([path]) => path));
  const git = await gitAside(location, scratch, to);
  await surround(top, git.folder, new Set(entries.keys()));
  await git.run(["checkout-index", "--force", "-z", "--stdin"], terminated(kept));
  for (const path of kept) {
    const [old, next] = [statOf(join(top, path)), statOf(join(git.folder, path))];
    if (old?.isFile() && next?.isFile() && (old.mode & 0o100) === (next.mode & 0o100))
      await chmod(join(git.folder, path), old.mode);
  }
  return new Map([...entries.keys()].map((path) => [path, kept.has(path) ? join(git.folder, path) : undefined]));
}

async function revertInTurn(location: Location, scratch: string, named: string | undefined): Promise<Reverted> {
  const { git, top } = location;
  const { parent, ...record } = await find(location, named, ({ undoneBy, waits }) => !undoneBy && !waits);
  const { run, commit: undone } = record;
  const refuse = (why: string): InputError =>
    new InputError(`Run ${run} can't be undone, and nothing was changed: ${why}`);
  const isHere = await git.contains("HEAD", undone);
  if (record.waits && !isHere) throw refuse(`it was never merged. Drop it with: git branch -D ${record.branch}`);
  const isElsewhere = !isHere && record.branch && (await git.contains(`refs/heads/${record.branch}`, undone));
  const branch = isElsewhere ? record.branch : undefined;
  const checkedOut = branch && (await workTreeOf(git, branch));
  if (checkedOut)
    throw refuse(`${branch} is checked out in ${checkedOut}. There, run: git revert ${undone.slice(0, 7)}`);
  const operation = !branch && (await operationInProgress(location));
  if (operation) throw refuse(`${operation}. Finish that first.`);

  const onto = await git.resolve(branch ? `refs/heads/${branch}` : "HEAD");
  if (!onto) throw refuse("this branch has no commits.");
  const applied = await applyDifference(location, scratch, { from: undone, to: parent, onto });
  if ("conflicts" in applied)
    throw refuse(
      `later commits changed the same lines of ${applied.conflicts.join(", ")}. To settle that by hand, run: git revert ${undone.slice(0, 7)}`,
    );
  const subject = await git.run(["log", "-1", "--no-show-signature", "--encoding=UTF-8", "--format=%s", undone]);
  const message = `Revert "${subject}"\n\nThis reverts commit ${undone}.`;
  const { commit = onto, unsigned } = await commitTree(git, applied.tree, onto, message);
  if (commit === onto) throw refuse("this branch does not have its changes, or has had them undone already.");
  if (unsigned) throw refuse(`${unsigned}.`);
  if (branch) {
    await moveBranch(git, branch, onto, commit);
    await rememberCommit(location, { ...record, undoneBy: commit });
    return { run, commit, branch };
  }

  const files = await checkOut(location, scratch, onto, commit);
  const [dirty, index] = await Promise.all([git.uncommitted([...files.keys()]), git.index()]);
  const edited = [...files.keys()].find(
    (path) => dirty.has(path) || (!index.has(path) && statOf(join(top, path))?.isFile()),
  );
  if (edited) throw refuse(`${edited} has uncommitted edits. Commit or stash them first.`);
  const update = { undoes: run, from: onto, to: commit, branch: `planmesh/undo-${run}`, files };
  const outcome = await updateWorkingTree(location, scratch, update);
  if (outcome.branch) throw refuse(`${outcome.obstacles.join(", and ")}.`);
  return { run, commit: outcome.commit ?? commit };
}

/** Makes a commit that reverts a run's. With no run named, the latest that is not undone. */
export async function revert(folder: string, run?: string): Promise<Reverted> {
  const location = requireRepository(folder);
  return withTurn(folder, { command: "undo" }, () =>
    withScratch((scratch) => revertInTurn(location, scratch, run), location.state),
  );
}
