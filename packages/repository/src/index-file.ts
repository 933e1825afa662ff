import { linkSync, renameSync, rmSync } from "node:fs";
import { copyFile, readdir, rm, utimes } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { InputError } from "@planmesh/contracts";
import { statOf } from "./disk.ts";
import { type Entry, terminated } from "./git.ts";
import type { Location } from "./location.ts";

const WAIT_MS = 3_000;
/** What a person may have set on an entry, by its tag in `git ls-files -v`. A new entry would lose it. */
const FLAGS = [
  ["--skip-worktree", /^s/i],
  ["--assume-unchanged", /^[hs]/],
] as const;

/** The copy keeps the index's time, by which git tells the entries that it can trust. */
export async function copyIndex(from: string, to: string): Promise<void> {
  const found = statOf(from);
  if (!found) return;
  await copyFile(from, to);
  await utimes(to, found.atime, Math.floor(found.mtimeMs / 1000));
}

/** Editors take the index's lock for a moment, to refresh their view. */
export async function waitForIndex({ gitDir }: Location): Promise<void> {
  const lock = join(gitDir, "index.lock");
  for (const deadline = Date.now() + WAIT_MS; statOf(lock); await delay(50)) {
    if (Date.now() < deadline) continue;
    throw new InputError(
      `Another git process holds ${lock}. Let it finish, or delete that file if none is running. Then run the command again.`,
    );
  }
}

/** Removes an `index.lock` that `setIndex` left when it was killed. Such a lock is a hard link to a file in `scratch`. */
export async function releaseIndex({ gitDir }: Location, scratch: string): Promise<void> {
  const lock = join(gitDir, "index.lock");
  const held = statOf(lock);
  if (held && (await readdir(scratch)).some((name) => statOf(join(scratch, name))?.ino === held.ino)) await rm(lock);
}

function stampOf(path: string): string {
  const found = statOf(path);
  return `${found?.ino} ${found?.size} ${found?.ctimeMs}`;
}

/** Git's own steps: the new index takes the lock's name, and then the index's. */
function swapIn(next: string, index: string, stamp: string): boolean {
  try {
    linkSync(next, `${index}.lock`);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw error;
  }
  const isCurrent = stampOf(index) === stamp;
  if (isCurrent) renameSync(`${index}.lock`, index);
  else rmSync(`${index}.lock`);
  return isCurrent;
}

/** Sets or removes these entries alone. Git works on a copy, so no lock is left that can't be told from a user's. */
export async function setIndex(
  location: Location,
  scratch: string,
  entries: ReadonlyMap<string, Entry>,
): Promise<void> {
  const index = join(location.gitDir, "index");
  for (let attempt = 0; entries.size > 0; attempt += 1) {
    await waitForIndex(location);
    const [next, stamp] = [join(scratch, `index-${process.pid}-${Date.now()}-${attempt}`), stampOf(index)];
    await copyIndex(index, next);
    const git = location.git.with({ GIT_INDEX_FILE: next });
    const lines = [...entries].map(([path, { mode, id }]) => `${mode} ${id}\t${path}`);
    const flagged = (await git.paths("ls-files", "-v", "-z")).filter(
      (line) => !line.startsWith("H") && Number(entries.get(line.slice(2))?.mode),
    );
    await git.run(["update-index", "-z", "--index-info"], terminated(lines));
    for (const [flag, tag] of FLAGS) {
      const paths = flagged.filter((line) => tag.test(line)).map((line) => line.slice(2));
      if (paths.length > 0) await git.run(["update-index", flag, "-z", "--stdin"], terminated(paths));
    }
    await git.attempt(["update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"]);
    if (swapIn(next, index, stamp)) return;
  }
}
