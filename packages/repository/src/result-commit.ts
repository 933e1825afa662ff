import { GRAPH_FILE, LOCK_FILE } from "@planmesh/contracts";
import { commitTree, type Made } from "./commit.ts";
import type { Work } from "./delivery.ts";
import type { Entry } from "./git.ts";
import { findFiles } from "./hashes.ts";
import { type OwnLines, ownLines } from "./own-lines.ts";
import type { Snapshot } from "./snapshot.ts";
import { type Changes, Staging } from "./staging.ts";

export interface Prepared extends OwnLines, Made {
  staging: Staging;
  parentFiles: Map<string, Entry>;
}

export async function commitWhole(
  work: Work,
  parent: string | undefined,
  from: Snapshot,
  message: string,
): Promise<Made> {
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
export async function commitPlan(work: Work): Promise<Made> {
  const { base, head, edited, readFound, result, revisions } = work;
  const isFirstBuild = !base[LOCK_FILE] && base[GRAPH_FILE] && result.manifest[LOCK_FILE];
  if (!isFirstBuild) return { commit: head };
  const changed = new Set([...edited, ...revisions.filter(({ disk }) => disk !== "as found").map(({ path }) => path)]);
  const found = Object.entries(base).filter(([path]) => (!head || path === GRAPH_FILE) && !changed.has(path));
  const plan = { manifest: Object.fromEntries(found), read: (path: string) => readFound(base[path] as string) };
  return commitWhole(work, head, plan, "Add the plan");
}

/** The run's own lines as a commit on `parent`, which no ref holds yet. */
export async function prepare(work: Work, parent: string | undefined): Promise<Prepared> {
  const { location, scratch, index, revisions, message } = work;
  const { git } = location;
  const parentFiles = await git.tree(parent);
  const own = await ownLines({ ...work, git, parent: parentFiles }, revisions);
  const isTracked = (path: string): boolean => parentFiles.has(path) || index.has(path);
  const staging = await Staging.of(location, scratch, parent, own.changes, isTracked);
  const entangled = own.entangled.filter(({ target }) => !staging.ignored.has(target));
  return { ...own, entangled, staging, parentFiles, ...(await commitTree(git, staging.tree, parent, message)) };
}
