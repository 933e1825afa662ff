import { cp, lstat, mkdir, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { InputError, LIMITS } from "@planmesh/contracts";
import type { Files } from "@planmesh/sandbox";

/** What tools leave in a project, and a fresh clone would not have. */
const LEFTOVERS = /^(\.planmesh|node_modules|\.venv|__pycache__|\.pytest_cache)$/;

export function copyProject(from: string, to: string): Promise<void> {
  const filter = (path: string): boolean => path === from || !LEFTOVERS.test(basename(path));
  return cp(from, to, { recursive: true, verbatimSymlinks: true, filter });
}

/** The project's regular files, without its history. Links are not followed. */
export async function readProject(folder: string): Promise<Map<string, Uint8Array>> {
  const files = new Map<string, Uint8Array>();
  let totalBytes = 0;
  async function visit(prefix: string): Promise<void> {
    for (const entry of await readdir(join(folder, prefix), { withFileTypes: true })) {
      const path = prefix + entry.name;
      if (entry.name === ".git" || LEFTOVERS.test(entry.name)) continue;
      if (entry.isDirectory()) await visit(`${path}/`);
      if (!entry.isFile()) continue;
      totalBytes += (await stat(join(folder, path))).size;
      if (totalBytes > LIMITS.projectBytes || files.size === LIMITS.projectFiles) {
        throw new InputError(`${folder} holds more than ${LIMITS.projectFiles} files or ${LIMITS.projectBytes} bytes.`);
      }
      files.set(path, await readFile(join(folder, path)));
    }
  }
  await visit("");
  return files;
}

/** Makes `files` the folder's whole contents. */
export async function replaceFiles(folder: string, files: Files): Promise<void> {
  await rm(folder, { recursive: true });
  await mkdir(folder);
  await updateFiles(folder, new Map(), files);
}

export const sameBytes = (a: Uint8Array | undefined, b: Uint8Array | undefined): boolean =>
  a && b ? Buffer.compare(a, b) === 0 : a === b;

/** Writes and removes what differs between two states of a folder. A link on a file's path is replaced, not followed. */
export async function updateFiles(folder: string, before: Files, after: Files): Promise<void> {
  for (const path of before.keys()) if (!after.has(path)) await rm(join(folder, path));
  for (const [path, bytes] of after) {
    if (sameBytes(bytes, before.get(path))) continue;
    let place = folder;
    for (const part of path.split("/")) {
      place = join(place, part);
      const found = await lstat(place).catch(() => undefined);
      const isInTheWay = found?.isSymbolicLink() || (found?.isDirectory() && place === join(folder, path));
      if (isInTheWay) await rm(place, { recursive: true });
    }
    await mkdir(dirname(place), { recursive: true });
    await writeFile(place, bytes);
  }
}
