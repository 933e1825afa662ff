import { type ReadFiles, readCodeMap } from "@planmesh/code-map";
import {
  type Figures,
  figuresOf,
  type Health,
  healthOf,
  isMeasured,
  type Measures,
  measure,
} from "@planmesh/code-map/measures";
import { GRAPH_FILE, InputError, type ShapeLimits, type Snapshot, shapeLimitsOf } from "@planmesh/contracts";
import { type ProjectFile, parseProjectFile } from "@planmesh/graph";
import { hasProject, readRepository, readWorkingCopy, repositoryTop } from "@planmesh/repository";
import { cacheFolderOf } from "@planmesh/settings";
import { decodeText, openSource } from "@planmesh/text";
import type { Request } from "./request.ts";

export type { Health };

/** How a run moved the figures of the modules that it wrote or removed. */
export interface ShapeChange {
  limits: ShapeLimits;
  before: Figures;
  after: Figures;
  /** Those of them that are now over the limit of lines. */
  long: string[];
}

async function projectFileIn({ manifest, read }: Snapshot): Promise<Partial<ProjectFile>> {
  return manifest[GRAPH_FILE] ? parseProjectFile(decodeText(await read(GRAPH_FILE), GRAPH_FILE)) : {};
}

async function measureIn({ manifest, read }: Snapshot, paths: readonly string[]): Promise<Measures> {
  const texts = new Map<string, string>();
  for (const path of paths.filter((it) => manifest[it] && isMeasured(it))) {
    const bytes = await read(path);
    try {
      texts.set(path, openSource(bytes, path).text);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  }
  return measure(texts);
}

/** Of any repository or project, as it is on disk. */
export async function readHealth({ folder, environment }: Request): Promise<Health> {
  const { snapshot } = await (hasProject(folder) && !repositoryTop(folder) ? readWorkingCopy : readRepository)(folder);
  const { graph, settings } = await projectFileIn(snapshot);
  const read: ReadFiles = async (paths) =>
    new Map(await Promise.all(paths.map(async (path) => [path, await snapshot.read(path)] as const)));
  const map = await readCodeMap({ manifest: snapshot.manifest, read, cacheFolder: cacheFolderOf(environment) });
  const tested = Object.values(graph?.components ?? {}).flatMap(({ tests, files }) => (tests ? files : []));
  const paths = map.files.map(({ path }) => path);
  return healthOf(map, await measureIn(snapshot, paths), shapeLimitsOf(graph ?? settings), tested);
}

/** Nothing where the two have the same source. */
export async function shapeChange(before: Snapshot, after: Snapshot): Promise<ShapeChange | undefined> {
  const paths = Object.keys({ ...before.manifest, ...after.manifest })
    .filter((path) => before.manifest[path] !== after.manifest[path] && isMeasured(path))
    .sort();
  if (paths.length === 0) return undefined;
  const { graph, settings } = await projectFileIn(after);
  const limits = shapeLimitsOf(graph ?? settings);
  const [was, is] = await Promise.all([measureIn(before, paths), measureIn(after, paths)]);
  const long = is.modules.filter(({ lines }) => lines > limits.lines).map(({ path }) => path);
  return { limits, before: figuresOf(was, limits), after: figuresOf(is, limits), long };
}
