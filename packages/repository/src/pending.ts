import { existsSync, readdirSync, readFileSync } from "node:fs";
import { chmod, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { GRAPH_FILE, LOCK_FILE, messageOf, PlanmeshError } from "@planmesh/contracts";
import { fingerprint } from "@planmesh/contracts/hash";
import { z } from "zod";
import { leaveOnBranch } from "./branches.ts";
import { applyDifference, commitTree, entriesBetween } from "./commit.ts";
import { readStored, SCRATCH, statOf, withScratch, writeWhole } from "./disk.ts";
import { releaseIndex, setIndex, waitForIndex } from "./index-file.ts";
import { Journal } from "./journal.ts";
import type { Location } from "./location.ts";
import { operationInProgress } from "./operations.ts";
import { copyEntry, hashAt, removeCopyBeside, removeFile, replaceFile } from "./replace-file.ts";
import { commitOf, rememberCommit } from "./run-commits.ts";
import type { Content } from "./staging.ts";

// Before the working tree is touched, the commit is put under a ref, and a folder under the git directory gets the
// intent with each file as it is (`N.old`) and as it will be (`N.new`). Every later step can be made twice.

const VERSION = 1;
const INTENT_FILE = "intent.json";

const Intent = z.object({
  version: z.literal(VERSION),
  /** The run that this delivers, or that it undoes. */
  run: z.string().optional(),
  undoes: z.string().optional(),
  /** `ref` moves from one commit to the other. With no `to`, only files are written. */
  ref: z.string(),
  from: z.string().optional(),
  to: z.string().optional(),
  /** Where the commit waits if the delivery can't be finished. */
  branch: z.string(),
  /** In the order of writing, from the top of the repository. A missing hash is a missing file. */
  files: z.array(z.object({ path: z.string(), old: z.string().optional(), new: z.string().optional() })),
  /** Once set, the files are being put back. */
  obstacles: z.array(z.string()).optional(),
});
type Intent = z.infer<typeof Intent>;

export interface Update extends Pick<Intent, "run" | "undoes" | "from" | "to" | "branch"> {
  /** New contents, or the file to copy them from; undefined removes the file. */
  files: ReadonlyMap<string, Content | string | undefined>;
}

export interface Outcome {
  commit: string | undefined;
  /** Present when the files were put back, and the commit waits there. */
  branch?: string;
  obstacles: string[];
}

const folderOf = ({ state }: Location): string => join(state, "pending");
const refOf = ({ state, commonDir }: Location): string => `refs/planmesh/${fingerprint(state.slice(commonDir.length))}`;

function scratchFolders({ state }: Location): string[] {
  return existsSync(state) ? readdirSync(state).filter((name) => name.startsWith(SCRATCH)) : [];
}

export function hasLeftovers(location: Location): boolean {
  return existsSync(folderOf(location)) || scratchFolders(location).length > 0;
}

/** Removals come first, to make way. The lock comes last, so that at no moment does it vouch for files that are old. */
function rank({ prefix }: Location, [path, content]: [string, unknown]): number {
  return content === undefined ? -2 : [prefix + GRAPH_FILE, prefix + LOCK_FILE].indexOf(path);
}

/** Brings the working tree, the index and the current branch to a commit: all of them, or none. */
export async function updateWorkingTree(location: Location, scratch: string, update: Update): Promise<Outcome> {
  const { git, top } = location;
  if (update.to) await waitForIndex(location);
  const draft = await mkdtemp(join(scratch, "pending-"));
  const intent: Intent = { ...update, version: VERSION, ref: await git.currentRef(), files: [] };
  const ordered = [...update.files].sort((a, b) => rank(location, a) - rank(location, b));
  for (const [number, [path, content]] of ordered.entries()) {
    const [old, next] = [join(draft, `${number}.old`), join(draft, `${number}.new`)];
    if (statOf(join(top, path))?.isDirectory() === false) await copyEntry(join(top, path), old);
    if (typeof content === "string") await copyEntry(content, next);
    else if (content) await writeFile(next, content.bytes).then(() => chmod(next, content.mode));
    intent.files.push({ path, old: hashAt(old), new: hashAt(next) });
  }
  await writeFile(join(draft, INTENT_FILE), JSON.stringify(intent), { flush: true });
  if (intent.to) await git.run(["update-ref", refOf(location), intent.to]);
  await rename(draft, folderOf(location));
  return carryOut(location, intent);
}

async function write(location: Location, { files }: Intent, number: number, side: "old" | "new"): Promise<void> {
  const file = files[number] as Intent["files"][number];
  if (!file[side]) return removeFile(location.top, file.path, location.prefix);
  await replaceFile(join(folderOf(location), `${number}.${side}`), join(location.top, file.path));
}

async function amend(location: Location, intent: Intent, changes: Partial<Intent>): Promise<Intent> {
  await writeWhole(join(folderOf(location), INTENT_FILE), JSON.stringify({ ...intent, ...changes }));
  return { ...intent, ...changes };
}

/** Makes the commit again on top of one that came in between, or gives up if the two meet. */
async function moveOnto(location: Location, intent: Intent, to: string, head: string | undefined): Promise<Intent> {
  const { git } = location;
  const from = intent.from ?? (await git.run(["mktree"]));
  const giveUp = (why: string): Promise<Intent> => amend(location, intent, { obstacles: [why] });
  if (!head) return giveUp("the branch is gone");
  const [ours, theirs] = await Promise.all([git.differing(from, to), git.differing(from, head)]);
  const unlike = new Set(await git.differing(to, head));
  const both = theirs.find((path) => unlike.has(path) && ours.includes(path));
  const applied = both ? undefined : await applyDifference(location, folderOf(location), { from, to, onto: head });
  if (!applied || "conflicts" in applied) return giveUp(`${both ?? applied?.conflicts[0]} has been committed since`);
  const message = await git.run(["log", "-1", "--no-show-signature", "--format=%B", to]);
  const { commit = head, unsigned } = await commitTree(git, applied.tree, head, message);
  if (unsigned) return giveUp(unsigned);
  await git.run(["update-ref", refOf(location), commit]);
  return amend(location, intent, { from: head, to: commit });
}

/** A file that is neither old nor new is a person's. It is no obstacle if it was written before they edited it. */
async function obstaclesTo(location: Location, { files, ref, to }: Intent): Promise<string[]> {
  const now = files.map(({ path }) => hashAt(join(location.top, path)));
  const written = files.findLastIndex((file, at) => file.new && now[at] === file.new && file.new !== file.old);
  const edited = files.filter((file, at) => at > written && now[at] !== file.old && now[at] !== file.new);
  const elsewhere = to && (await location.git.currentRef()) !== ref && "another branch is checked out";
  const operation = to && (await operationInProgress(location));
  return [operation, elsewhere, ...edited.map(({ path }) => `${path} has been edited since`)].flatMap((it) => it || []);
}

async function goForward(location: Location, given: Intent): Promise<Intent> {
  const { git, top } = location;
  const { ref, from, to, files } = given;
  const head = await git.resolve(ref);
  if (to && head && from !== to && head !== from && (await git.contains(head, to))) return given;
  const obstacles = await obstaclesTo(location, given);
  if (obstacles.length > 0) return amend(location, given, { obstacles });
  if (to && head !== from) {
    const moved = await moveOnto(location, given, to, head);
    return moved.obstacles ? moved : goForward(location, moved);
  }
  for (const [number, file] of files.entries())
    if (!file.new || hashAt(join(top, file.path)) === file.old) await write(location, given, number, "new");
  if (!to || to === from) return given;
  // The index comes before the branch. The other way round, a commit made between the two would undo this one.
  await setIndex(location, folderOf(location), await entriesBetween(git, from, to));
  const { ok, complaint } = await git.attempt(["update-ref", "-m", "planmesh", ref, to, from ?? ""]);
  if (ok) return given;
  if ((await git.resolve(ref)) === from) throw new PlanmeshError(`git could not move ${ref}: ${complaint}`);
  return goForward(location, given);
}

/** Puts back each file that is still as it was written, unless it has been committed so. */
async function goBack(location: Location, intent: Intent): Promise<void> {
  const { git, top } = location;
  const { from, to, files } = intent;
  const [head, index] = await Promise.all([git.head(), git.index()]);
  const current = head ?? (await git.run(["mktree"]));
  const committedSince = new Set(await git.differing(from ?? (await git.run(["mktree"])), current));
  for (const [number, file] of [...files.entries()].reverse())
    if (hashAt(join(top, file.path)) === file.new && !committedSince.has(file.path))
      await write(location, intent, number, "old");
  if (!to) return;
  const [ours, back] = await Promise.all([entriesBetween(git, from, to), entriesBetween(git, to, current)]);
  const isOurs = (path: string): boolean =>
    Number(ours.get(path)?.mode) === 0
      ? !index.has(path)
      : ours.has(path) && index.get(path)?.id === ours.get(path)?.id;
  await setIndex(location, folderOf(location), new Map([...back].filter(([path]) => isOurs(path))));
}

async function record(location: Location, { run, undoes, from, to, branch, obstacles }: Intent): Promise<Outcome> {
  const commit = to === from ? undefined : to;
  const waitsOn = obstacles && to && (await leaveOnBranch(location, branch, to, run));
  const undone = commitOf(location, undoes);
  if (commit && !obstacles && run) await rememberCommit(location, { run, commit });
  if (commit && !obstacles && undone) await rememberCommit(location, { ...undone, undoneBy: commit });
  const journal = new Journal(location.folder);
  const last = run ? journal.last() : undefined;
  if (last && last.run === run)
    await journal.remember({ ...last, ...(waitsOn ? { branch: waitsOn } : { closed: true }) });
  return { commit, ...(waitsOn && { branch: waitsOn }), obstacles: obstacles ?? [] };
}

async function dropRef(location: Location): Promise<void> {
  await rm(join(location.commonDir, `${refOf(location)}.lock`), { force: true });
  await location.git.run(["update-ref", "-d", refOf(location)]);
}

async function carryOut(location: Location, given: Intent): Promise<Outcome> {
  try {
    const intent = given.obstacles ? given : await goForward(location, given);
    if (intent.obstacles) await goBack(location, intent);
    const outcome = await record(location, intent);
    await withScratch(async (scratch) => {
      await rename(folderOf(location), join(scratch, "finished"));
      await dropRef(location);
    }, location.state);
    return outcome;
  } catch (error) {
    throw new PlanmeshError(
      `The delivery to ${location.folder} was cut short: ${messageOf(error)}\nNothing is lost. Once that is put right, the next planmesh command there finishes it.`,
    );
  }
}

/** A git that is killed as it moves a branch leaves a lock that names the commit, and an empty one for HEAD. */
async function releaseRef({ commonDir, gitDir }: Location, { ref, to }: Intent): Promise<void> {
  const lock = join(ref === "HEAD" ? gitDir : commonDir, `${ref}.lock`);
  if (!existsSync(lock) || readFileSync(lock, "utf8").trim() !== to) return;
  if (statOf(join(gitDir, "HEAD.lock"))?.size === 0) await rm(join(gitDir, "HEAD.lock"), { force: true });
  await rm(lock, { force: true });
}

/** Finishes what an interrupted command left, if anything. The caller has the folder's turn. */
export async function finishPending(location: Location): Promise<Outcome | undefined> {
  const scratch = scratchFolders(location);
  const intent = readStored(join(folderOf(location), INTENT_FILE), VERSION, Intent);
  if (!intent && scratch.length > 0) await dropRef(location);
  for (const name of scratch) await rm(join(location.state, name), { recursive: true, force: true, maxRetries: 5 });
  if (!intent) return void (await rm(folderOf(location), { recursive: true, force: true }));
  await releaseIndex(location, folderOf(location));
  await releaseRef(location, intent);
  for (const { path } of intent.files) await removeCopyBeside(join(location.top, path));
  return carryOut(location, intent);
}
