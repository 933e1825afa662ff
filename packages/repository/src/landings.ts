import { GRAPH_FILE, type Landing, type Manifest, type Overlay } from "@planmesh/contracts";
import { hashOf } from "@planmesh/contracts/hash";
import { mergeProjectFiles } from "@planmesh/graph";
import { openSource } from "@planmesh/text";
import { entriesBetween, mergeText } from "./commit.ts";
import { deliver } from "./deliver.ts";
import type { Delivered } from "./delivery.ts";
import { type Files, withScratch } from "./disk.ts";
import { Git } from "./git.ts";
import { findFiles } from "./hashes.ts";
import { type Location, requireRepository } from "./location.ts";
import { commitOf, runCommits } from "./run-commits.ts";
import { type Snapshot, takeSnapshot, withFiles } from "./snapshot.ts";

/** How far the clocks of a system and of a clone may be apart. */
const SKEW_MS = 3_600_000;
const LOG = ["log", "--no-show-signature", "--encoding=UTF-8", "-z"];

type Read = (hash: string) => Promise<Uint8Array>;

/**
 * The commit that a run became, if the branch has it. After a rebase, or in a clone that got it through git, that is one
 * with the same message, made since.
 */
export async function commitInBranch(
  folder: string,
  { run, ...landed }: Pick<Landing, "run"> & Partial<Landing>,
  onto: string | undefined,
): Promise<string | undefined> {
  const location = requireRepository(folder);
  const { git } = location;
  const [record, tip] = [commitOf(location, run), onto ? `refs/heads/${onto}` : "HEAD"];
  if (record && (await git.contains(tip, record.commit))) return record.commit;
  const message = landed.message ?? (record && (await git.ask(...LOG, "-1", "--format=%B", record.commit)));
  const time = landed.time ?? record?.time;
  if (!message || !time) return undefined;
  const since = new Date(Date.parse(time) - SKEW_MS).toISOString();
  const log = (await git.ask(...LOG, `--since=${since}`, "--format=%H %B", tip, "--")) ?? "";
  const [wanted, ofOthers] = [message.replaceAll("\0", "").trim(), runCommits(location).map(({ commit }) => commit)];
  return log
    .split("\0")
    .map((entry) => [entry.slice(0, entry.indexOf(" ")), entry.slice(entry.indexOf(" ")).trim()])
    .find(([commit = "", text]) => text === wanted && !ofOthers.includes(commit))?.[0];
}

/** The working tree's snapshot, with the files in which a branch differs from HEAD as that branch has them. */
export async function withBranch(folder: string, snapshot: Snapshot, onto: string): Promise<Snapshot> {
  const { git, prefix } = requireRepository(folder);
  const [head, tip] = await Promise.all([git.head(), git.resolve(`refs/heads/${onto}`)]);
  if (!tip) return snapshot;
  const [files, manifest]: [Files, Manifest] = [new Map(), { ...snapshot.manifest }];
  for (const [path, { mode, id }] of await entriesBetween(git, head, tip)) {
    if (!path.startsWith(prefix) || path === `${prefix}.env`) continue;
    const inner = path.slice(prefix.length);
    if (mode.startsWith("100")) files.set(inner, await git.bytes(["cat-file", "--filters", `--path=${path}`, id]));
    else if (Number(mode) === 0) delete manifest[inner];
  }
  return withFiles({ ...snapshot, manifest }, files);
}

/** The files that an overlay does not delete. */
export function present(overlay: Overlay): Manifest {
  return Object.fromEntries(Object.entries(overlay).filter((entry): entry is [string, string] => entry[1] !== null));
}

async function merge(
  git: Git,
  path: string,
  versions: Record<"ours" | "base" | "theirs", Uint8Array>,
): Promise<Uint8Array | undefined> {
  if (path !== GRAPH_FILE) return withScratch((scratch) => mergeText(git, scratch, versions));
  const [ours, textOf] = [openSource(versions.ours, path), (bytes: Uint8Array): string => openSource(bytes, path).text];
  const merged = mergeProjectFiles(textOf(versions.base), ours.text, textOf(versions.theirs));
  return merged === undefined ? undefined : ours.withText(merged);
}

/** The landing as a change to the files on disk, with people's edits merged in. As it is, if any of those conflicts. */
async function ontoDisk(
  location: Location,
  landing: Landing,
  read: Read,
): Promise<{ before: Overlay; after: Overlay; made: Files }> {
  const [before, after, made]: [Overlay, Overlay, Files] = [{ ...landing.before }, { ...landing.after }, new Map()];
  const disk = await takeSnapshot(location, findFiles(location.folder, Object.keys(after)), {
    keepsDeclaredCrlf: true,
  });
  for (const [path, now] of Object.entries(disk.manifest)) {
    const [was, is] = [before[path], after[path]];
    if (!was || !is || now === was || now === is) continue;
    const [ours, base, theirs] = await Promise.all([disk.read(path), read(was), read(is)]);
    const merged = await merge(new Git(location.folder), path, { ours, base, theirs });
    if (!merged) return { ...landing, made: new Map() };
    [before[path], after[path]] = [now, hashOf(merged)];
    made.set(now, ours).set(hashOf(merged), merged);
  }
  return { before, after, made };
}

/** Makes one commit of a change that has landed in a project, on top of whatever people have committed meanwhile. */
export async function deliverLanding(
  folder: string,
  landing: Landing,
  stored: Read,
  onto: string | undefined,
): Promise<Delivered> {
  const location = requireRepository(folder);
  const isAside = onto !== undefined && (await location.git.currentRef()) !== `refs/heads/${onto}`;
  const { before, after, made } = isAside ? { ...landing, made: undefined } : await ontoDisk(location, landing, stored);
  const read: Read = async (hash) => made?.get(hash) ?? stored(hash);
  const { run, message } = landing;
  const manifest = present(after);
  return deliver({
    ...{ folder, run, message, onto },
    base: present(before),
    readFound: read,
    result: { manifest, read: (path) => read(manifest[path] as string) },
    branch: `planmesh/${run}`,
    followsBranch: isAside,
  });
}
