import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, realpathSync, type Stats, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { hashOf } from "@planmesh/contracts/hash";
import { statOf, tolerantJson } from "./disk.ts";
import { hasOnlyCrlf, toLf } from "./line-ends.ts";

/** A regular file, reached by a path that may lead through links. */
export interface DiskFile {
  real: string;
  isLinked: boolean;
  size: number;
  mode: number;
  /** Changes whenever the file does. */
  stamp: string;
  /** It was written so lately that another write might leave the stamp as it is. */
  isRecent: boolean;
}

export interface Hashes {
  hash: string;
  /** For a file whose lines all end in CRLF: its hash with LF instead, and that text's ids in git's two formats. */
  lf?: { hash: string; blobs: string[] };
}

type Cache = Record<string, [stamp: string, hashes: Hashes]>;

const CACHE_FILE = "hashes-1.json";

export function realPathOf(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

function describe(real: string, isLinked: boolean, { size, mode, ino, mtimeMs, ctimeMs }: Stats): DiskFile {
  const clockStep = ctimeMs % 1000 === 0 ? 2_000 : 20;
  const isRecent = Date.now() - ctimeMs < clockStep;
  return { real, isLinked, size, mode: mode & 0o777, stamp: `${size} ${ino} ${mtimeMs} ${ctimeMs}`, isRecent };
}

/** Those of `paths` that are files, or links to files. None is read. */
export function findFiles(folder: string, paths: Iterable<string>): Map<string, DiskFile> {
  const root = realPathOf(folder);
  const folders = new Map<string, string | undefined>();
  const files = new Map<string, DiskFile>();
  for (const path of root ? paths : []) {
    const plain = `${root}/${path}`;
    const above = dirname(plain);
    if (!folders.has(above)) folders.set(above, realPathOf(above));
    const direct = folders.get(above) === above ? statOf(plain) : undefined;
    const real = direct && !direct.isSymbolicLink() ? plain : realPathOf(plain);
    const found = real === plain ? direct : statOf(real ?? "");
    if (real && found?.isFile()) files.set(path, describe(real, real !== plain, found));
  }
  return files;
}

function hashesOf(bytes: Buffer): Hashes {
  if (!hasOnlyCrlf(bytes)) return { hash: hashOf(bytes) };
  const text = toLf(bytes);
  const blobs = ["sha1", "sha256"].map((kind) =>
    createHash(kind).update(`blob ${text.length}\0`).update(text).digest("hex"),
  );
  return { hash: hashOf(bytes), lf: { hash: hashOf(text), blobs } };
}

function readCache(path: string | undefined): Cache {
  const stored = path && existsSync(path) ? tolerantJson(readFileSync(path, "utf8")) : undefined;
  return (stored ?? {}) as Cache;
}

/** Reads only the files that have changed since the cache in `state` last saw them. */
export function hashFiles(files: ReadonlyMap<string, DiskFile>, state: string | undefined): Map<string, Hashes> {
  const cacheFile = state && join(state, CACHE_FILE);
  const cache = readCache(cacheFile);
  const hashed = new Map<string, Hashes>();
  let isOutdated = false;
  for (const [path, { real, stamp, isRecent }] of files) {
    const known = cache[path]?.[0] === stamp ? cache[path][1] : undefined;
    const hashes = known ?? hashesOf(readFileSync(real));
    hashed.set(path, hashes);
    if (known || isRecent) continue;
    cache[path] = [stamp, hashes];
    isOutdated = true;
  }
  if (!cacheFile || !isOutdated) return hashed;
  try {
    mkdirSync(dirname(cacheFile), { recursive: true });
    const inUse = Object.entries(cache).filter(([path]) => files.has(path));
    writeFileSync(cacheFile, JSON.stringify(Object.fromEntries(inUse)));
  } catch {
    // On a full or read-only disk the files are hashed again next time.
  }
  return hashed;
}
