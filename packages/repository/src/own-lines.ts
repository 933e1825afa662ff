import { LOCK_FILE } from "@planmesh/contracts";
import { mergeText } from "./commit.ts";
import type { Entry, Git } from "./git.ts";
import { hasOnlyCrlf, toCrlf, toLf } from "./line-ends.ts";
import type { Revision } from "./revisions.ts";
import type { Changes } from "./staging.ts";

export interface Separation {
  git: Git;
  scratch: string;
  readFound(hash: string): Promise<Uint8Array>;
  /** The files of the commit that the changes go on top of. */
  parent: ReadonlyMap<string, Entry>;
  /** The ids that `git add` would give the revised files as they are on disk. */
  onDisk: ReadonlyMap<string, string>;
}

export interface OwnLines {
  changes: Changes;
  /** Revisions that can't be told apart from what else differs in their files. `changes` has those files whole. */
  entangled: Revision[];
  /** Paths whose committed content leaves out a person's edits. */
  partial: Set<string>;
}

export async function idsOnDisk(git: Git, revisions: readonly Revision[]): Promise<Map<string, string>> {
  const paths = revisions
    .filter(({ found, disk, obstacle }) => found && disk === "as found" && !obstacle)
    .map(({ target }) => target);
  if (paths.length === 0) return new Map();
  const { output } = await git.attempt(
    ["hash-object", "--stdin-paths"],
    `${paths.map((path) => JSON.stringify(path)).join("\n")}\n`,
  );
  const ids = output.toString().split("\n");
  return new Map(paths.map((path, at) => [path, ids[at] ?? ""]));
}

/** A committed file as a checkout gives it, with the line ends of `like`. */
export async function committedLike(git: Git, path: string, { id }: Entry, like: Uint8Array): Promise<Buffer> {
  const bytes = await git.bytes(["cat-file", "--filters", `--path=${path}`, id]);
  if (hasOnlyCrlf(Buffer.from(like))) return toCrlf(bytes);
  return hasOnlyCrlf(bytes) ? toLf(bytes) : bytes;
}

/** A revision, applied to the committed file instead of the one that the run found. */
async function separate(
  { git, scratch, readFound, parent, onDisk }: Separation,
  { path, target, found, bytes, disk }: Revision,
): Promise<{ bytes: Uint8Array | undefined; isEntangled: boolean }> {
  const entry = parent.get(target);
  const whole = { bytes, isEntangled: false };
  const isLink = entry?.mode === "120000";
  if (!found || path === LOCK_FILE || isLink || (entry && onDisk.get(target) === entry.id)) return whole;
  if (!entry) return { bytes, isEntangled: true };
  const base = await readFound(found);
  const committed = await committedLike(git, target, entry, base);
  if (committed.equals(base) || (bytes && disk !== "as found" && committed.equals(bytes))) return whole;
  const merged = bytes && (await mergeText(git, scratch, { ours: committed, base, theirs: bytes }));
  if (!merged) return { bytes, isEntangled: true };
  // A revision that undoes an edit merges cleanly too. Making the edits again shows whether it kept them.
  const rejoined = await mergeText(git, scratch, { ours: merged, base: committed, theirs: base });
  return { bytes: merged, isEntangled: disk === "as found" && !rejoined?.equals(bytes) };
}

/** What to commit so that the commit holds the run's lines, and none that a person had not committed. */
export async function ownLines(separation: Separation, revisions: readonly Revision[]): Promise<OwnLines> {
  const own: OwnLines = { changes: new Map(), entangled: [], partial: new Set() };
  for (const revision of revisions.filter(({ isForeign }) => !isForeign)) {
    const { bytes, isEntangled } = await separate(separation, revision);
    own.changes.set(revision.target, bytes && { bytes, mode: revision.mode });
    if (isEntangled) own.entangled.push(revision);
    if (bytes && revision.bytes && Buffer.compare(bytes, revision.bytes) !== 0) own.partial.add(revision.path);
  }
  return own;
}
