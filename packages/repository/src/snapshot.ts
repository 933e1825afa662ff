import { readFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { InputError, type Manifest } from "@planmesh/contracts";
import { hashOf } from "@planmesh/contracts/hash";
import { checkSizes, type Files, manifestOf, withScratch } from "./disk.ts";
import { Git, terminated } from "./git.ts";
import { type DiskFile, type Hashes, hashFiles } from "./hashes.ts";
import { copyIndex } from "./index-file.ts";
import { toLf } from "./line-ends.ts";
import { type Location, repositoryOf } from "./location.ts";

/** Files by their hashes. Contents are read only when they are asked for. */
export interface Snapshot {
  manifest: Manifest;
  read(path: string): Promise<Uint8Array>;
}

export function snapshotOf(files: ReadonlyMap<string, Uint8Array>): Snapshot {
  return { manifest: manifestOf(files), read: async (path) => files.get(path) as Uint8Array };
}

export function withFiles(snapshot: Snapshot, files: ReadonlyMap<string, Uint8Array>): Snapshot {
  return {
    manifest: { ...snapshot.manifest, ...manifestOf(files) },
    read: async (path) => files.get(path) ?? snapshot.read(path),
  };
}

export async function allFiles({ manifest, read }: Snapshot): Promise<Files> {
  const files: Files = new Map();
  for (const path of Object.keys(manifest)) files.set(path, await read(path));
  return files;
}

/** The ids that `git add` would give these files. */
function idsIfAdded(git: Git, paths: readonly string[]): Promise<Map<string, { id: string }>> {
  return withScratch(async (scratch) => {
    const index = join(scratch, "index");
    await copyIndex(await git.run(["rev-parse", "--path-format=absolute", "--git-path", "index"]), index);
    const aside = git.with({ GIT_INDEX_FILE: index }, "core.splitIndex=false");
    await aside.attempt(["update-index", "--add", "--info-only", "-z", "--stdin"], terminated(paths));
    return aside.index();
  });
}

/** The files that have CRLF on disk, and LF in git. */
async function convertedByGit(
  files: ReadonlyMap<string, DiskFile>,
  hashes: ReadonlyMap<string, Hashes>,
  keepsDeclaredCrlf: boolean,
): Promise<Set<string>> {
  const byRepository = new Map<string, { path: string; inner: string; blobs: string[] }[]>();
  for (const [path, { real }] of files) {
    const blobs = hashes.get(path)?.lf?.blobs;
    const top = blobs && repositoryOf(real);
    if (!top) continue;
    if (!byRepository.has(top)) byRepository.set(top, []);
    byRepository.get(top)?.push({ path, inner: relative(top, real), blobs });
  }
  const converted = new Set<string>();
  for (const [top, candidates] of byRepository) {
    const [git, paths] = [new Git(top), candidates.map(({ inner }) => inner)];
    const [ids, declared] = await Promise.all([
      idsIfAdded(git, paths),
      git.attribute("eol", keepsDeclaredCrlf ? paths : []),
    ]);
    for (const { path, inner, blobs } of candidates)
      if (blobs.includes(ids.get(inner)?.id ?? "") && declared.get(inner) !== "crlf") converted.add(path);
  }
  return converted;
}

/**
 * The files as they are on disk, but with the line ends that git stores, so that every clone has the same snapshot.
 * With `keepsDeclaredCrlf`, a file whose attributes ask for CRLF in every clone keeps it.
 */
export async function takeSnapshot(
  location: Location | undefined,
  files: ReadonlyMap<string, DiskFile>,
  { keepsDeclaredCrlf = false } = {},
): Promise<Snapshot> {
  checkSizes([...files].map(([path, { size }]) => [path, size]));
  const hashes = hashFiles(files, location?.state);
  const converted = location ? await convertedByGit(files, hashes, keepsDeclaredCrlf) : new Set<string>();
  const manifest: Manifest = {};
  for (const [path, { hash, lf }] of hashes) manifest[path] = lf && converted.has(path) ? lf.hash : hash;
  return {
    manifest,
    async read(path) {
      const bytes = await readFile(files.get(path)?.real ?? "").catch(() => undefined);
      const content = bytes && converted.has(path) ? toLf(bytes) : bytes;
      if (content && hashOf(content) === manifest[path]) return content;
      throw new InputError(`${path} changed while the project was being read. Run the command again.`);
    },
  };
}
