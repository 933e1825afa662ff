import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isProjectPath, type Manifest } from "@planmesh/contracts";
import { pathWithin, statOf } from "./disk.ts";
import { type Entry, foldersAbove, SUBMODULE_MODE } from "./git.ts";
import { findFiles, hashFiles, realPathOf } from "./hashes.ts";
import type { Location } from "./location.ts";
import type { Snapshot } from "./snapshot.ts";

/** What a run did to one file, and how that file stands on disk now. */
export interface Revision {
  /** In the project, as the run knows it. */
  path: string;
  /** From the top of the repository, with links followed. */
  target: string;
  /** The hash that the run found, and the content that it left. */
  found: string | undefined;
  bytes: Uint8Array | undefined;
  mode: number;
  disk: "as found" | "as revised" | "edited";
  /** The run saw LF where the file on disk has CRLF. */
  isConverted: boolean;
  /** Why it can't be written. */
  obstacle?: string | undefined;
  /** It belongs to another repository, so no commit here can hold it. */
  isForeign?: boolean;
}

export interface Comparison {
  revisions: Revision[];
  /** Files of the run, revised or not, that are neither as it found them nor as it left them. */
  edited: string[];
}

/** Where a path leads, though its last parts may not exist yet. */
function destination(file: string): string {
  return realPathOf(file) ?? join(destination(dirname(file)), basename(file));
}

function newMode(bytes: Uint8Array | undefined): number {
  const isScript = bytes?.[0] === "#".charCodeAt(0) && bytes[1] === "!".charCodeAt(0) && bytes[2] !== "[".charCodeAt(0);
  return (isScript ? 0o777 : 0o666) & ~process.umask();
}

/** Whether something that the run does not remove stands where a file, or a folder above it, must go. */
function isObstructed(top: string, target: string, removed: ReadonlySet<string>): boolean {
  const isInTheWay = (path: string): boolean =>
    statOf(join(top, path))?.isDirectory()
      ? readdirSync(join(top, path)).some((name) => isInTheWay(`${path}/${name}`)) ||
        readdirSync(join(top, path)).length === 0
      : !removed.has(path);
  if (statOf(join(top, target))?.isFile() === false && isInTheWay(target)) return true;
  return foldersAbove(target).some((above) => statOf(join(top, above))?.isDirectory() === false && !removed.has(above));
}

/** A revision goes through a link to its file, within the repository. A removal takes the link itself. */
function place({ top, folder, prefix }: Location, path: string, isNew: boolean, isRemoved: boolean): Partial<Revision> {
  const file = join(folder, path);
  const real = isRemoved ? join(destination(dirname(file)), basename(file)) : destination(file);
  const target = pathWithin(top, real);
  if (real === file) return {};
  if (target && isProjectPath(target) && (!isNew || target.startsWith(prefix))) return { target };
  return { obstacle: `a link leads ${path} out of the project` };
}

function markObstacles({ top }: Location, revisions: Revision[], index: ReadonlyMap<string, Entry>): void {
  const removed = new Set(revisions.filter(({ bytes }) => !bytes).map(({ target }) => target));
  const byTarget = new Map<string, Revision>();
  for (const revision of revisions) {
    const { path, target, bytes } = revision;
    const submodule = foldersAbove(target).find(
      (above) => index.get(above)?.mode === SUBMODULE_MODE || statOf(join(top, above, ".git")),
    );
    const twin = byTarget.get(target);
    byTarget.set(target, revision);
    if (submodule) {
      revision.isForeign = true;
      revision.obstacle = `${path} belongs to the submodule ${submodule}, so its change is left out`;
    } else if (bytes && isObstructed(top, target, removed))
      revision.obstacle ??= `a link or a folder is in the way of ${path}`;
    else if (twin && Buffer.compare(twin.bytes ?? Buffer.of(), bytes ?? Buffer.of()) !== 0)
      revision.obstacle ??= `a link makes ${twin.path} and ${path} one file, and the run changed them differently`;
  }
}

/** Compares a result with the files that its run found, and with the disk. It reads only the files that differ. */
export async function compare(
  location: Location,
  index: ReadonlyMap<string, Entry>,
  base: Manifest,
  { manifest: wanted, read }: Snapshot,
): Promise<Comparison> {
  const paths = Object.keys({ ...base, ...wanted });
  const files = findFiles(location.folder, paths);
  const hashes = hashFiles(files, location.state);
  const has = (path: string, hash: string | undefined): boolean =>
    hashes.get(path)?.hash === hash || (hash !== undefined && hashes.get(path)?.lf?.hash === hash);
  const revised = paths.filter((path) => wanted[path] !== base[path]);
  const gone = revised.filter((path) => !wanted[path]);
  const revisions: Revision[] = [];
  for (const path of revised) {
    const [found, bytes] = [base[path], wanted[path] ? await read(path) : undefined];
    const renamed = found
      ? undefined
      : gone.find((old) => base[old] === wanted[path] || basename(old) === basename(path));
    const lf = hashes.get(path)?.lf?.hash;
    const isRevised = hashes.get(path)?.hash === wanted[path] || (!has(path, found) && has(path, wanted[path]));
    revisions.push({
      path,
      target: location.prefix + path,
      found,
      bytes,
      mode: files.get(path)?.mode ?? files.get(renamed ?? "")?.mode ?? newMode(bytes),
      disk: isRevised ? "as revised" : has(path, found) ? "as found" : "edited",
      isConverted: lf !== undefined && (lf === found || (isRevised && lf === wanted[path])),
      ...place(location, path, !found, !bytes),
    });
  }
  markObstacles(location, revisions, index);
  return { revisions, edited: paths.filter((path) => !has(path, base[path]) && !has(path, wanted[path])) };
}
