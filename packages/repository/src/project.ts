import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { GRAPH_FILE, type Graph, InputError, isProjectPath, LOCK_FILE, type Manifest } from "@planmesh/contracts";
import { type Assessment, assess, filesOf, type Lock, parseGraph, parseLock } from "@planmesh/graph";
import { profileOf } from "@planmesh/targets";
import { decodeText } from "@planmesh/text";
import { type Files, isLitter, manifestOf, readFiles, walk } from "./disk.ts";
import { Git } from "./git.ts";

export interface WorkingCopy {
  graph: Graph;
  graphText: string;
  lock: Lock | undefined;
  /** The snapshot that a run takes: never the whole folder, so never `.env`. */
  files: Files;
  manifest: Manifest;
  assessment: Assessment;
}

export function hasProject(folder: string): boolean {
  return existsSync(join(folder, GRAPH_FILE));
}

/** The nearest project above a folder. */
export function enclosingProject(folder: string): string | undefined {
  const parent = dirname(folder);
  if (parent === folder) return undefined;
  return hasProject(parent) ? parent : enclosingProject(parent);
}

/** A target's own files, and all that git does not ignore in its source folders. */
export async function targetPaths(folder: string, target: string): Promise<string[]> {
  const { projectFiles, sourceFolders } = profileOf(target);
  const git = new Git(folder);
  const sources = (await git.isRepository())
    ? await git.paths("ls-files", "--cached", "--others", "--exclude-standard", "-z", "--", ...sourceFolders)
    : (await Promise.all(sourceFolders.map((source) => walk(folder, source)))).flat();
  return [...projectFiles, ...sources.filter((path) => isProjectPath(path) && !isLitter(path))];
}

export async function readGraph(folder: string): Promise<{ graph: Graph; graphText: string }> {
  if (!hasProject(folder)) {
    const above = enclosingProject(folder);
    const advice = above
      ? `It lies inside the project at ${above}: go there, or name that folder with -C.`
      : 'Start a project with: planmesh build "what you want"; or name its folder with -C.';
    throw new InputError(`There is no ${GRAPH_FILE} in ${folder}. ${advice}`);
  }
  const graphText = decodeText(await readFile(join(folder, GRAPH_FILE)));
  return { graph: parseGraph(graphText), graphText };
}

export async function readWorkingCopy(folder: string): Promise<WorkingCopy> {
  const { graph, graphText } = await readGraph(folder);
  const given = await Promise.all([...graph.inputs, ...graph.acceptance].map((path) => walk(folder, path)));
  const owned = Object.values(graph.components).flatMap(filesOf);
  const lockBytes = (await readFiles(folder, [LOCK_FILE])).get(LOCK_FILE);
  const lock = lockBytes && parseLock(decodeText(lockBytes));
  const formerlyOwned = Object.values(lock?.components ?? {}).flatMap(({ code, tests }) =>
    Object.keys({ ...code?.files, ...tests?.files }),
  );
  const paths = [
    GRAPH_FILE,
    LOCK_FILE,
    ...owned,
    ...formerlyOwned,
    ...given.flat(),
    ...(await targetPaths(folder, graph.target)),
  ];
  const files = await readFiles(folder, paths);
  const manifest = manifestOf(files);
  return { graph, graphText, lock, files, manifest, assessment: assess(graph, lock, manifest) };
}
