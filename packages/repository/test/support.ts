import { join } from "node:path";
import { afterAll } from "vitest";
import { git, removeTemporaryFolders, temporaryFolder } from "../../../test/support/cli.ts";
import { type Delivery, deliver, readRepository, snapshotOf } from "../src/index.ts";

Object.assign(process.env, { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" });
afterAll(removeTemporaryFolders);

export const TEXT = "one\ntwo\nthree\nfour\nfive\n";
export const REVISED = TEXT.replace("one", "ONE");

export type Contents = Record<string, string | Uint8Array>;

export function commitAll(folder: string, message = "Mine") {
  git(folder, "add", "--all");
  git(folder, "commit", "--quiet", "-m", message);
}

/** A repository with one commit, which holds these files. */
export function repositoryWith(files: Contents, settings: Record<string, string> = {}, ...initWords: string[]) {
  const folder = temporaryFolder(files);
  git(folder, "init", "--quiet", "--template=", "--initial-branch=main", ...initWords);
  for (const [name, value] of Object.entries(settings)) git(folder, "config", name, value);
  commitAll(folder, "Start");
  return folder;
}

export function cloneOf(source: string, ...words: string[]) {
  const folder = join(temporaryFolder(), "clone");
  git(source, "clone", "--quiet", "--template=", ...words, source, folder);
  return folder;
}

/** A run that finds the folder as it is now, and whose result differs by `changes`. */
export async function begin(folder: string, changes: Record<string, string | Uint8Array | undefined>, run = "r") {
  const { manifest: base, snapshot } = await readRepository(folder);
  const found = new Map<string, Uint8Array>();
  for (const path of Object.keys(changes)) if (base[path]) found.set(base[path], await snapshot.read(path));
  const revised = snapshotOf(
    new Map(Object.entries(changes).flatMap(([path, text]) => (text === undefined ? [] : [[path, Buffer.from(text)]]))),
  );
  const kept = Object.entries(base).filter(([path]) => !(path in changes));
  const result = { manifest: { ...Object.fromEntries(kept), ...revised.manifest }, read: revised.read };
  const readFound = async (hash: string) => found.get(hash);
  const finish = (more: Partial<Delivery> = {}) =>
    deliver({ folder, run, base, readFound, result, message: "Change", branch: `planmesh/${run}`, ...more });
  return Object.assign(finish, { wanted: result.manifest });
}

export const status = (folder: string) => git(folder, "status", "--porcelain");
export const subjects = (folder: string, ref = "HEAD") => git(folder, "log", "--format=%s", ref).split("\n");
