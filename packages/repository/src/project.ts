import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import {
  GRAPH_FILE,
  type Graph,
  InputError,
  isProjectPath,
  LIMITS,
  LOCK_FILE,
  type Manifest,
} from "@planmesh/contracts";
import { type Assessment, assess, filesOf, isWithin, type Lock, parseGraph, parseLock } from "@planmesh/graph";
import { profileOf } from "@planmesh/targets";
import { decodeText } from "@planmesh/text";
import { isLitter, readFiles, statOf } from "./disk.ts";
import type { DiskFile } from "./hashes.ts";
import { followLinks } from "./links.ts";
import { type Listing, listFiles } from "./listing.ts";
import { locate, requireRepository } from "./location.ts";
import { refuseSecret } from "./secrets.ts";
import { type Snapshot, takeSnapshot } from "./snapshot.ts";

export interface WorkingCopy {
  graph: Graph;
  graphText: string;
  lock: Lock | undefined;
  /** What a run takes: all that git tracks, and the project's own untracked files. Never `.env`. */
  snapshot: Snapshot;
  manifest: Manifest;
  assessment: Assessment;
}

/** A repository as it is in its working tree, whoever wrote it. */
export interface RepositoryCopy {
  name: string;
  /** The subjects of its latest commits, newest first. */
  history: string[];
  snapshot: Snapshot;
  manifest: Manifest;
  /** Files that git sees and the snapshot lacks: too large, oddly named, or untracked and secret by their names. */
  leftOut: string[];
}

/** Planmesh reads its own key from this file, so it is never sent, even where git tracks it. */
const SETTINGS_FILE = ".env";
const SUBJECTS = 20;

export function hasProject(folder: string): boolean {
  return existsSync(join(folder, GRAPH_FILE));
}

/** The nearest project above a folder. */
export function enclosingProject(folder: string): string | undefined {
  const parent = dirname(folder);
  if (parent === folder) return undefined;
  return hasProject(parent) ? parent : enclosingProject(parent);
}

function within({ tracked, untracked }: Listing, folders: readonly string[]): string[] {
  return [...tracked, ...untracked].filter((path) => isWithin(path, folders) && isProjectPath(path) && !isLitter(path));
}

/** A target's own files, and all that git does not ignore in its source folders. */
export async function targetPaths(folder: string, target: string): Promise<string[]> {
  const { projectFiles, sourceFolders } = profileOf(target);
  return [...projectFiles, ...within(await listFiles(folder), sourceFolders)];
}

export async function readGraph(folder: string): Promise<{ graph: Graph; graphText: string }> {
  if (!hasProject(folder)) {
    const above = enclosingProject(folder);
    const advice = above
      ? `It lies inside the project at ${above}: go there, or name that folder with -C.`
      : 'Start a project with: planmesh build "what you want"; or name its folder with -C.';
    throw new InputError(`There is no ${GRAPH_FILE} in ${folder}. ${advice}`);
  }
  const graphText = decodeText(await readFile(join(folder, GRAPH_FILE)), GRAPH_FILE);
  return { graph: parseGraph(graphText), graphText };
}

/** Takes out what a run can't hold, unless it is `needed`, and gives those paths. */
function leaveOut(files: Map<string, DiskFile>, needed: ReadonlySet<string> = new Set()): string[] {
  const unfit = [...files].flatMap(([path, { size }]) =>
    !needed.has(path) && (size > LIMITS.fileBytes || path === SETTINGS_FILE || !isProjectPath(path)) ? [path] : [],
  );
  for (const path of unfit) files.delete(path);
  return unfit;
}

export async function readWorkingCopy(folder: string): Promise<WorkingCopy> {
  const { graph, graphText } = await readGraph(folder);
  const location = locate(folder);
  const listing = await listFiles(folder, location !== undefined);
  const lockBytes = (await readFiles(folder, [LOCK_FILE])).get(LOCK_FILE);
  const lock = lockBytes && parseLock(decodeText(lockBytes, LOCK_FILE));
  const formerlyOwned = Object.values(lock?.components ?? {}).flatMap(({ code, tests }) =>
    Object.keys({ ...code?.files, ...tests?.files }),
  );
  const owned = new Set([...Object.values(graph.components).flatMap(filesOf), ...formerlyOwned]);
  const given = [...graph.inputs, ...graph.acceptance];
  const givenFiles = given.filter((path) => statOf(join(folder, path))?.isDirectory() === false);
  const tracked = new Set(listing.tracked);
  for (const path of givenFiles) if (!tracked.has(path)) refuseSecret(path);
  const { projectFiles, sourceFolders } = profileOf(graph.target);
  const named = new Set([GRAPH_FILE, LOCK_FILE, ...owned, ...givenFiles]);
  const untracked = within({ ...listing, tracked: [] }, [...sourceFolders, ...given]);
  const paths = [...new Set([...named, ...projectFiles, ...untracked, ...listing.tracked])].sort();
  const found = await followLinks(folder, location, listing, paths, named);
  leaveOut(found, named);
  const snapshot = await takeSnapshot(location, found);
  const { manifest } = snapshot;
  return { graph, graphText, lock, snapshot, manifest, assessment: assess(graph, lock, manifest) };
}

/** The subjects of the latest commits, newest first. None outside a repository. */
export async function historyOf(folder: string): Promise<string[]> {
  const words = [`--max-count=${SUBJECTS}`, "--no-merges", "--no-show-signature", "--encoding=UTF-8", "--format=%s"];
  const subjects = (await locate(folder)?.git.ask("log", ...words))?.split("\n") ?? [];
  return subjects.filter(Boolean).map((subject) => subject.slice(0, 300));
}

export async function readRepository(folder: string): Promise<RepositoryCopy> {
  const location = requireRepository(folder);
  const [listing, history] = await Promise.all([listFiles(folder, true), historyOf(folder)]);
  const found = await followLinks(folder, location, listing, [...listing.tracked, ...listing.untracked].sort());
  const leftOut = [...leaveOut(found), ...listing.secret];
  const snapshot = await takeSnapshot(location, found, { keepsDeclaredCrlf: true });
  const name = basename(location.folder).slice(0, 200) || "repository";
  return { name, history, snapshot, manifest: snapshot.manifest, leftOut };
}
