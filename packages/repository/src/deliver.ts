import { mkdir } from "node:fs/promises";
import { GRAPH_FILE, LOCK_FILE, type Manifest, PlanmeshError } from "@planmesh/contracts";
import { kindOfPath } from "@planmesh/targets";
import { clashingBranch, leaveOnBranch, moveBranch, workTreeOf } from "./branches.ts";
import { commitTree, type Made } from "./commit.ts";
import { commitOf, rememberCommit } from "./deliveries.ts";
import { type Files, withScratch } from "./disk.ts";
import { type Entry, Git } from "./git.ts";
import { findFiles } from "./hashes.ts";
import { toCrlf } from "./line-ends.ts";
import { initRepository, type Location, locate } from "./location.ts";
import { registerMergeDriver } from "./merge-driver.ts";
import { operationInProgress } from "./operations.ts";
import { idsOnDisk, type OwnLines, ownLines } from "./own-lines.ts";
import { updateWorkingTree } from "./pending.ts";
import { type Comparison, compare } from "./revisions.ts";
import { type Snapshot, snapshotOf } from "./snapshot.ts";
import { type Changes, Staging } from "./staging.ts";
import { startingPoint, wouldOverwrite } from "./starting-point.ts";
import { withTurn } from "./turns.ts";

export interface Delivery {
  folder: string;
  /** The run whose result this is. Its commit is remembered, and the journal closes it. */
  run?: string | undefined;
  /** The files on disk as the run found them. */
  base: Manifest;
  /** The content of one of those, by its hash. */
  readFound(hash: string): Promise<Uint8Array>;
  result: Snapshot | Files;
  message: string;
  /** The branch that the user named for the commit. The working tree is then left alone. */
  onto?: string | undefined;
  /** Where the result waits if it can't go where it is meant to. */
  branch: string;
  /** Let it wait there in any case. */
  branchOnly?: boolean;
  /** Which of the files that changed during the run are tied to those that it revised, as by an import. */
  related?(changed: readonly string[], revised: readonly string[]): Promise<readonly string[]>;
}

export interface Delivered {
  /** Absent when nothing had to be committed. */
  commit?: string | undefined;
  /** Present when the commit went to the branch that the user named, and the working tree was left alone. */
  onto?: string;
  /** Present when the result waits on this branch, and the working tree was left alone. */
  branch?: string;
  /** The branch shares no history with the repository, which never held what the run started from. */
  unrelated?: boolean;
  /** The files are no longer those that the run found, so only a merge can bring the result in. */
  overtaken?: boolean;
  /** What stood in the way. */
  obstacles: string[];
  /** Files of the project that hold a person's uncommitted edits. */
  uncommitted: string[];
  /** What else the user should know, as sentences. */
  notes: string[];
}

interface Work extends Delivery, Comparison {
  result: Snapshot;
  location: Location;
  scratch: string;
  index: Map<string, Entry>;
  onDisk: Map<string, string>;
  head: string | undefined;
  notes: string[];
}

interface Prepared extends OwnLines, Made {
  staging: Staging;
  parentFiles: Map<string, Entry>;
}

function some(paths: readonly string[]): string {
  return paths.slice(0, 5).join(", ") + (paths.length > 5 ? ` and ${paths.length - 5} more` : "");
}

async function commitWhole(work: Work, parent: string | undefined, from: Snapshot, message: string): Promise<Made> {
  const { location, scratch, index } = work;
  const changes: Changes = new Map();
  const files = findFiles(location.folder, Object.keys(from.manifest));
  for (const path of Object.keys(from.manifest).filter((other) => !files.get(other)?.isLinked))
    changes.set(location.prefix + path, { bytes: await from.read(path), mode: files.get(path)?.mode ?? 0o644 });
  const { tree } = await Staging.of(location, scratch, parent, changes, (path) => index.has(path));
  return commitTree(location.git, tree, parent, message);
}

/**
 * Before a project's first build, its plan is committed as its author wrote it; and in a repository with no
 * commit yet, so is the rest that the run was given. Nothing that a run then revises can be lost.
 */
async function commitPlan(work: Work): Promise<Made> {
  const { base, head, edited, readFound, result, revisions } = work;
  const isFirstBuild = !base[LOCK_FILE] && base[GRAPH_FILE] && result.manifest[LOCK_FILE];
  if (!isFirstBuild) return { commit: head };
  const changed = new Set([...edited, ...revisions.filter(({ disk }) => disk !== "as found").map(({ path }) => path)]);
  const found = Object.entries(base).filter(([path]) => (!head || path === GRAPH_FILE) && !changed.has(path));
  const plan = { manifest: Object.fromEntries(found), read: (path: string) => readFound(base[path] as string) };
  return commitWhole(work, head, plan, "Add the plan");
}

/** The run's own lines as a commit on `parent`, which no ref holds yet. */
async function prepare(work: Work, parent: string | undefined): Promise<Prepared> {
  const { location, scratch, index, revisions, message } = work;
  const { git } = location;
  const parentFiles = await git.tree(parent);
  const own = await ownLines({ ...work, git, parent: parentFiles }, revisions);
  const isTracked = (path: string): boolean => parentFiles.has(path) || index.has(path);
  const staging = await Staging.of(location, scratch, parent, own.changes, isTracked);
  const entangled = own.entangled.filter(({ target }) => !staging.ignored.has(target));
  return { ...own, entangled, staging, parentFiles, ...(await commitTree(git, staging.tree, parent, message)) };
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

async function wait(work: Work, commit: string | undefined, obstacles: string[]): Promise<Delivered> {
  const { location, run, notes } = work;
  const branch = commit ? await leaveOnBranch(location, work.branch, commit, run) : work.branch;
  return { commit, branch, unrelated: false, overtaken: false, obstacles, uncommitted: [], notes };
}

/** For a result whose files have changed under it: a branch whose merge shows each conflict, and undoes nothing. */
async function waitForMerge(work: Work, head: string, obstacles: string[]): Promise<Delivered> {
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

async function obstaclesInTree(work: Work, { entangled, staging, parentFiles, unsigned }: Prepared): Promise<string[]> {
  const { location, revisions, index, onDisk } = work;
  const isOnlyStaged = (target: string): boolean =>
    index.has(target) && ![parentFiles.get(target)?.id, onDisk.get(target)].includes(index.get(target)?.id);
  const overwritten = revisions.filter(
    (it) => it.disk === "as found" && it.path !== LOCK_FILE && (entangled.includes(it) || isOnlyStaged(it.target)),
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
  const revised = new Set(revisions.map(({ path }) => path));
  const unlike = [...new Set([...apart, ...edited.filter((path) => !dirty.has(path))])].filter(
    (it) => !revised.has(it),
  );
  const clashing = revisions.filter((it) => entangled.includes(it) || (!it.found && parentFiles.has(it.target)));
  const obstacles = [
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
  const untested = [...unlike, ...dirty];
  if (untested.length > 0) notes.push(`${onto} differs from the files that were tested in: ${some(untested)}.`);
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
  if (result.manifest[GRAPH_FILE]) await registerMergeDriver(new Git(location.folder));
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
    if (error instanceof PlanmeshError || (error as NodeJS.ErrnoException).code !== "ENOSPC") throw error;
    throw new PlanmeshError(`The disk that holds ${folder} is full. Make room, and run the command again.`);
  }
}
