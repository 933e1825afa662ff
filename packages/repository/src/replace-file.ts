import { readFileSync, readlinkSync } from "node:fs";
import { chmod, copyFile, mkdir, readlink, rename, rm, rmdir, symlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { hashOf } from "@planmesh/contracts/hash";
import { statOf } from "./disk.ts";
import { foldersAbove } from "./git.ts";

const BESIDE = ".planmesh-next";

/** The hash of a file, or of where a link leads. */
export function hashAt(path: string): string | undefined {
  const found = statOf(path);
  if (found?.isSymbolicLink()) return hashOf(`link to ${readlinkSync(path)}`);
  return found?.isFile() ? hashOf(readFileSync(path)) : undefined;
}

/** Copies a file with its mode, or a link as a link. */
export async function copyEntry(from: string, to: string): Promise<void> {
  const found = statOf(from);
  await rm(to, { force: true });
  if (found?.isSymbolicLink()) return symlink(await readlink(from), to);
  await copyFile(from, to);
  if (found) await chmod(to, found.mode);
}

/** Removes what `replaceFile` left beside a file, if it was cut short with the git directory on another disk. */
export async function removeCopyBeside(file: string): Promise<void> {
  if (statOf(join(dirname(file), BESIDE))) await rm(join(dirname(file), BESIDE));
}

/** Puts a copy of `source` in a file's place in one step. The copy is made beside `source` where the disks allow. */
export async function replaceFile(source: string, file: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true });
  const through = async (copy: string): Promise<void> => {
    try {
      await copyEntry(source, copy);
      await rename(copy, file);
    } finally {
      await rm(copy, { force: true });
    }
  };
  await through(`${source}.copy`).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "EXDEV") throw error;
    return through(join(dirname(file), BESIDE));
  });
}

/** Also removes the folders that this leaves empty, below `keep`. */
export async function removeFile(top: string, path: string, keep: string): Promise<void> {
  if (statOf(join(top, path))?.isDirectory() === false) await rm(join(top, path));
  for (const above of foldersAbove(path)) if (`${above}/` !== keep) await rmdir(join(top, above)).catch(() => {});
}
