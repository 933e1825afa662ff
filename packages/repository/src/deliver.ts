import { mkdir } from "node:fs/promises";
import { GRAPH_FILE, LOCK_FILE, PlanmeshError } from "@planmesh/contracts";
import { kindOfPath } from "@planmesh/targets";
import { clashingBranch, moveBranch, workTreeOf } from "./branches.ts";
import type { Delivered, Delivery, Work } from "./delivery.ts";
import { isDiskFull, withScratch } from "./disk.ts";
import { Git } from "./git.ts";
import { toCrlf } from "./line-ends.ts";
import { initRepository, locate } from "./location.ts";
import { registerMergeDriver } from "./merge-driver.ts";
import { operationInProgress } from "./operations.ts";
import { idsOnDisk } from "./own-lines.ts";
import { updateWorkingTree } from "./pending.ts";
import { commitPlan, type Prepared, prepare } from "./result-commit.ts";
import { compare } from "./revisions.ts";
import { commitOf, rememberCommit } from "./run-commits.ts";
import { snapshotOf } from "./snapshot.ts";
import type { Changes } from "./staging.ts";
import { withTurn } from "./turns.ts";
import { wait, waitForMerge } from "./waiting.ts";

function some(paths: readonly string[]): string {
  return paths.slice(0, 5).join(", ") + (paths.length > 5 ? ` and ${paths.length - 5} more` : "");
}

/** Of the files that differ from those that the result was tested with, the ones that its proof rests on. */
async function undermining({ revisions, result, related }: Work, changed: readonly string[]): Promise<string[]> {
  const revised = revisions.map(({ path }) => path);
  const others = changed.filter((path) => !revised.includes(path));
  const tied = new Set(others.length > 0 ? await related?.(others, revised) : []);
  const kinds = result.manifest[LOCK_FILE] ? ["manifest", "lock", "source", "test"] : ["manifest", "lock"];
  const matters = (path: string): boolean =>
    tied.has(path) || path === GRAPH_FILE || path === LOCK_FILE || kinds.includes(kindOfPath(path));
  return changed.filter((path) => revised.includes(path) || matters(path));
}

async function obstaclesInTree(work: Work, { entangled, staging, parentFiles, unsigned }: Prepared): Promise<string[]> {
  const { location, revisions, index, onDisk } = work;
  const isOnlyStaged = (target: string): boolean =>
    index.has(target) && ![parentFiles.get(target)?.id, onDisk.get(target)].includes(index.get(target)?.id);
  const overwritten = revisions.filter((it) =>
    entangled.includes(it)
      ? it.disk !== "edited"
      : it.disk === "as found" && it.path !== LOCK_FILE && isOnlyStaged(it.target),
  );
  const isSparse = (await location.git.isOn("core.sparseCheckout")) && (await staging.leavesSparseCheckout());
  return [
    ...revisions.flatMap(({ obstacle }) => obstacle ?? []),
    ...overwritten.map(({ path }) => `${path} has uncommitted edits where the run changed it`),
    ...(isSparse ? ["the result has files outside the sparse checkout"] : []),
    ...(unsigned ? [unsigned] : []),
  ];
}

async function toWorkingTree(work: Work): Promise<Delivered> {
  const { location, scratch, head, base, run, branch, revisions, edited, notes } = work;
  const operation = await operationInProgress(location);
  const overtaking = await undermining(work, edited);
  const obstacles = overtaking.map((path) =>
    base[path] ? `${path} has changed since the run began` : `${path} is there already`,
  );
  if (operation) obstacles.push(operation);
  const plan = operation ? { commit: head } : await commitPlan(work);
  const prepared = await prepare(work, plan.commit);
  obstacles.push(...(await obstaclesInTree(work, prepared)));
  if (work.branchOnly || obstacles.length > 0) {
    if (plan.commit !== head && !plan.unsigned)
      await updateWorkingTree(location, scratch, { from: head, to: plan.commit, branch, files: new Map() });
    if (plan.commit && revisions.some(({ disk }) => disk === "edited"))
      return waitForMerge(work, plan.commit, obstacles);
    return { ...(await wait(work, prepared.commit, obstacles)), overtaken: overtaking.length > 0 };
  }

  const { staging, partial } = prepared;
  const unwritten = revisions.filter(({ disk }) => disk === "as found");
  const contents: Changes = new Map(
    unwritten.map(({ target, bytes, mode, isConverted }) => [
      target,
      bytes && { bytes: isConverted ? toCrlf(bytes) : bytes, mode },
    ]),
  );
  const fresh = new Set(unwritten.filter(({ found }) => !found).map(({ target }) => target));
  const files = await staging.checkedOut(contents, (path) => fresh.has(path));
  const outcome = await updateWorkingTree(location, scratch, { run, from: head, to: prepared.commit, branch, files });
  if (outcome.branch) return { ...outcome, overtaken: true, uncommitted: [], notes };
  if (staging.ignored.size > 0)
    notes.push(`Written, but not committed, since git ignores it: ${some([...staging.ignored])}.`);
  if (edited.length > 0) notes.push(`Changed during the run, and so not tested with the result: ${some(edited)}.`);
  const dirty = await new Git(location.folder).uncommitted(Object.keys(work.result.manifest));
  return { ...outcome, uncommitted: [...new Set([...dirty, ...partial])].sort(), notes };
}

/** One commit on top of a branch that the user named, which starts at HEAD if it is new. */
async function toBranch(work: Work, onto: string): Promise<Delivered> {
  const { location, head, run, revisions, edited, notes } = work;
  const { git, prefix } = location;
  const [tip, earlier] = [await git.resolve(`refs/heads/${onto}`), commitOf(location, run)];
  const landed = (commit: string | undefined): Delivered => ({ commit, onto, obstacles: [], uncommitted: [], notes });
  if (tip && earlier && (await git.contains(tip, earlier.commit))) return landed(earlier.commit);
  const parent = tip ?? head;
  const { commit, entangled, unsigned, parentFiles, staging } = await prepare(work, parent);
  const [checkedOut, clash] = await Promise.all([workTreeOf(git, onto), clashingBranch(git, onto)]);
  const apart = tip && head ? await new Git(location.folder).differing(tip, head) : [];
  const dirty = await new Git(location.folder).uncommitted(Object.keys(work.base));
  const committedSince = work.followsBranch ? [] : edited.filter((path) => !dirty.has(path));
  const clashing = revisions.filter((it) => entangled.includes(it) || (!it.found && parentFiles.has(it.target)));
  const obstacles = [
    ...(await undermining(work, committedSince)).map((path) => `${path} has changed since the run began`),
    ...revisions.flatMap(({ obstacle, isForeign }) => (isForeign ? [obstacle as string] : [])),
    ...clashing.map(({ path }) => `${path} differs on ${onto} where the run changed it`),
    ...(checkedOut ? [`${onto} is checked out in ${checkedOut}`] : []),
    ...(clash ? [`there can be no ${onto} beside the branch ${clash}`] : []),
    ...(unsigned ? [unsigned] : []),
  ];
  if (work.branchOnly || obstacles.length > 0) {
    if (head && revisions.some(({ disk }) => disk === "edited")) return waitForMerge(work, head, obstacles);
    return wait(work, parent === head ? commit : (await prepare(work, head)).commit, obstacles);
  }
  if (commit && commit !== parent && run) await rememberCommit(location, { run, commit, branch: onto });
  if (commit) await moveBranch(git, onto, tip, commit);
  const untested = [...new Set([...apart, ...committedSince, ...[...dirty].filter((path) => !edited.includes(path))])];
  if (untested.length > 0 && !work.followsBranch)
    notes.push(`${onto} differs from the files that were tested in: ${some(untested)}.`);
  if (staging.ignored.size > 0)
    notes.push(
      `Not committed, since git ignores it: ${some([...staging.ignored].map((it) => it.slice(prefix.length)))}.`,
    );
  return landed(commit === parent ? undefined : commit);
}

async function deliverInTurn(delivery: Delivery): Promise<Delivered> {
  const { folder, base, onto } = delivery;
  const location = locate(folder) ?? (await initRepository(folder));
  const { git, top } = location;
  const result = delivery.result instanceof Map ? snapshotOf(delivery.result) : delivery.result;
  const [head, index, current] = await Promise.all([git.head(), git.index(), git.currentRef()]);
  const comparison = await compare(location, index, base, result);
  if (result.manifest[GRAPH_FILE]) await registerMergeDriver(new Git(location.folder), GRAPH_FILE);
  if (result.manifest[LOCK_FILE]) await registerMergeDriver(new Git(location.folder), "README.md");
  const onDisk = await idsOnDisk(git, comparison.revisions);
  const isGuest = location.prefix && ![...index.keys()].some((path) => path.startsWith(location.prefix));
  const notes = isGuest ? [`The folder lies in the repository at ${top}, so the commit is made there.`] : [];
  return withScratch((scratch) => {
    const work = { ...delivery, ...comparison, result, location, scratch, index, onDisk, head, notes };
    return onto !== undefined && current !== `refs/heads/${onto}` ? toBranch(work, onto) : toWorkingTree(work);
  }, location.state);
}

/**
 * Commits a run's result and writes it into the working tree, provided that the files it rests on are still as the
 * run found them and that no uncommitted text would be overwritten. Otherwise the result waits on a branch.
 */
export async function deliver(delivery: Delivery): Promise<Delivered> {
  const { folder } = delivery;
  try {
    await mkdir(folder, { recursive: true });
    return await withTurn(folder, { command: "build" }, () => deliverInTurn(delivery));
  } catch (error) {
    if (!isDiskFull(folder, error)) throw error;
    throw new PlanmeshError(
      `The disk that holds ${folder} is full. Nothing is lost: make room, and run the command again.`,
    );
  }
}
