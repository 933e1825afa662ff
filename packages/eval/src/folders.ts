import { cp, mkdir, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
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
  for (const [path, bytes] of files) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), bytes);
  }
}
