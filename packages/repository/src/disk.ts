import { lstat, mkdir, readdir, readFile, rename, rm, rmdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { InputError, LIMITS, type Manifest } from "@planmesh/contracts";
import { hashOf } from "@planmesh/contracts/hash";

export type Files = Map<string, Uint8Array>;

/** What tools leave among sources. */
const LITTER = /^(\..*|__pycache__|node_modules|.*\.egg-info|.*\.pyc)$/;

export function manifestOf(files: ReadonlyMap<string, Uint8Array>): Manifest {
  return Object.fromEntries([...files].map(([path, bytes]) => [path, hashOf(bytes)]));
}

export function isLitter(path: string): boolean {
  return path.split("/").some((name) => LITTER.test(name));
}

/** The file at `path`, or those below it. Links are not followed. */
export async function walk(folder: string, path: string): Promise<string[]> {
  const found = await lstat(join(folder, path)).catch(() => undefined);
  if (!found?.isDirectory()) return found?.isFile() ? [path] : [];
  const names = (await readdir(join(folder, path))).filter((name) => !LITTER.test(name)).sort();
  return (await Promise.all(names.map((name) => walk(folder, path ? `${path}/${name}` : name)))).flat();
}

/** Those of `paths` that are regular files. */
export async function readFiles(folder: string, paths: Iterable<string>): Promise<Files> {
  const wanted = [...new Set(paths)].sort();
  if (wanted.length > LIMITS.projectFiles)
    throw new InputError(`The project has over ${LIMITS.projectFiles} files, which is the limit.`);
  const files: Files = new Map();
  let total = 0;
  for (let start = 0; start < wanted.length; start += 64) {
    const page = wanted.slice(start, start + 64).map(async (path) => {
      const found = await lstat(join(folder, path)).catch(() => undefined);
      if (!found?.isFile()) return [];
      total += found.size;
      if (found.size > LIMITS.fileBytes)
        throw new InputError(
          `${path} is over the limit of ${LIMITS.fileBytes} bytes for a file. Use a smaller sample.`,
        );
      if (total > LIMITS.projectBytes)
        throw new InputError(`The project is over the limit of ${LIMITS.projectBytes} bytes.`);
      return [[path, await readFile(join(folder, path))] as const];
    });
    for (const [path, bytes] of (await Promise.all(page)).flat()) files.set(path, bytes);
  }
  return files;
}

/** Whether a link, a folder or a file stands where `path` or a folder above it must go. */
export async function isObstructed(folder: string, path: string): Promise<boolean> {
  for (let part = path; part !== "."; part = dirname(part)) {
    const found = await lstat(join(folder, part)).catch(() => undefined);
    if (found && !(part === path ? found.isFile() : found.isDirectory())) return true;
  }
  return false;
}

export async function isExecutable(path: string): Promise<boolean> {
  return (((await lstat(path).catch(() => undefined))?.mode ?? 0) & 0o100) !== 0;
}

/** A reader sees the old content or the new, even if the process is killed. */
export async function writeWhole(path: string, content: Uint8Array | string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const part = join(dirname(path), `.planmesh-${process.pid}.part`);
  await writeFile(part, content, { mode: (await isExecutable(path)) ? 0o777 : 0o666 });
  await rename(part, path);
}

/** Also removes the folders that this leaves empty. */
export async function removeFile(folder: string, path: string): Promise<void> {
  await rm(join(folder, path), { force: true });
  for (let above = dirname(path); above !== "."; above = dirname(above))
    await rmdir(join(folder, above)).catch(() => {});
}
