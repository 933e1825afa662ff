import { lstatSync, readFileSync, type Stats, statfsSync } from "node:fs";
import { lstat, mkdir, mkdtemp, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { InputError, LIMITS, type Manifest } from "@planmesh/contracts";
import { hashOf } from "@planmesh/contracts/hash";
import { z } from "zod";

export type Files = Map<string, Uint8Array>;

/** What tools leave among sources. */
const LITTER = /^(\..*|__pycache__|node_modules|.*\.egg-info|.*\.pyc)$/;

export function manifestOf(files: ReadonlyMap<string, Uint8Array>): Manifest {
  return Object.fromEntries([...files].map(([path, bytes]) => [path, hashOf(bytes)]));
}

export function isLitter(path: string): boolean {
  return path.split("/").some((name) => LITTER.test(name));
}

/** What is at a path, without following a link there. */
export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** The path from `folder` to `file`, if that lies inside it. */
export function pathWithin(folder: string, file: string): string | undefined {
  const path = relative(folder, file);
  return path === ".." || path.startsWith("../") ? undefined : path;
}

/** The file at `path`, or those below it. Links are not followed. */
export async function walk(folder: string, path: string): Promise<string[]> {
  const found = await lstat(join(folder, path)).catch(() => undefined);
  if (!found?.isDirectory()) return found?.isFile() ? [path] : [];
  const names = (await readdir(join(folder, path))).filter((name) => !LITTER.test(name)).sort();
  return (await Promise.all(names.map((name) => walk(folder, path ? `${path}/${name}` : name)))).flat();
}

/** Refuses files beyond the limits of a project, before any is read. */
export function checkSizes(sizes: readonly (readonly [path: string, bytes: number])[]): void {
  if (sizes.length > LIMITS.projectFiles)
    throw new InputError(
      `The project has over ${LIMITS.projectFiles} files, which is the limit. Name a folder of it with -C, or have git ignore what is generated.`,
    );
  const [large] = sizes.find(([, size]) => size > LIMITS.fileBytes) ?? [];
  if (large !== undefined)
    throw new InputError(`${large} is over the limit of ${LIMITS.fileBytes} bytes for a file. Use a smaller sample.`);
  if (sizes.reduce((total, [, size]) => total + size, 0) > LIMITS.projectBytes)
    throw new InputError(
      `The project is over the limit of ${LIMITS.projectBytes} bytes. Name a folder of it with -C, or have git ignore what is generated.`,
    );
}

/** Those of `paths` that are regular files. */
export async function readFiles(folder: string, paths: Iterable<string>): Promise<Files> {
  const sizes = [...new Set(paths)].sort().flatMap((path) => {
    const found = statOf(join(folder, path));
    return found?.isFile() ? [[path, found.size] as const] : [];
  });
  checkSizes(sizes);
  const files: Files = new Map();
  for (const [path] of sizes) files.set(path, await readFile(join(folder, path)));
  return files;
}

/** For Planmesh's own files. A reader sees the old content or the new, even if the process is killed. */
export async function writeWhole(path: string, content: Uint8Array | string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const next = `${path}.next`;
  try {
    await writeFile(next, content, { flush: true });
    await rename(next, path);
  } finally {
    await rm(next, { force: true });
  }
}

export function tolerantJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A stored record, if it is there and whole. One of a later version is refused. */
export function readStored<Schema extends z.ZodType>(
  path: string,
  version: number,
  schema: Schema,
): z.output<Schema> | undefined {
  if (!statOf(path)) return undefined;
  const stored = tolerantJson(readFileSync(path, "utf8"));
  if (z.object({ version: z.number().gt(version) }).safeParse(stored).success)
    throw new InputError(`${path} comes from a newer Planmesh. Upgrade Planmesh.`);
  return schema.safeParse(stored).data;
}

const NEARLY_FULL_BYTES = 1_000_000;

/** Whether that explains an error. Git has many words for it, and often names no cause. */
export function isDiskFull(folder: string, error: unknown): boolean {
  if ((error as NodeJS.ErrnoException).code === "ENOSPC") return true;
  const disk = statOf(folder) && statfsSync(folder);
  return disk !== undefined && disk.blocks > 0 && disk.bavail * disk.bsize < NEARLY_FULL_BYTES;
}

export const SCRATCH = "planmesh-scratch-";

export async function withScratch<Value>(use: (scratch: string) => Promise<Value>, parent = tmpdir()): Promise<Value> {
  await mkdir(parent, { recursive: true });
  const scratch = await mkdtemp(join(parent, SCRATCH));
  try {
    return await use(scratch);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
