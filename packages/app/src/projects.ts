import type { Client } from "@planmesh/client";
import { describeIssues, InputError, type Landing, type Overlay, type ProjectQueue, RunId } from "@planmesh/contracts";
import { withSystem } from "@planmesh/host/system";
import {
  commitInBranch,
  type Delivered,
  deliverLanding,
  hasProject,
  historyOf,
  present,
  readRepository,
  type Snapshot,
  withBranch,
} from "@planmesh/repository";
import { type ShapeChange, shapeChange } from "./health.ts";
import { givenCommands, leftOutNotice, plainRepository, readProject } from "./project.ts";
import type { Request } from "./request.ts";
import { limitsOf, unlessMissing } from "./run.ts";
import { withTurn } from "./turns.ts";

const NAMED_FILES = 5;

export interface Pulled {
  /** Oldest first. Only the last can wait on a branch. */
  commits: (Delivered & { run: string; subject: string })[];
  /** Landings that can't be pulled until that branch is merged. */
  behind: number;
}

/** The folder as a change would read it; for a `--branch`, with what that branch has already. */
export async function readHead(
  request: Request,
): Promise<{ snapshot: Snapshot; name?: string; history: string[]; leftOut?: string[] }> {
  const { folder, options } = request;
  const isBuilt = hasProject(folder) && !plainRepository(folder);
  const { snapshot, ...about } = isBuilt
    ? { snapshot: (await readProject(request)).snapshot, history: await historyOf(folder) }
    : await readRepository(folder);
  return { ...about, snapshot: options.branch ? await withBranch(folder, snapshot, options.branch) : snapshot };
}

/** The number of the last landing that the branch has, or 0. */
export async function lastPulled({ folder, options }: Request, landings: readonly Landing[]): Promise<number> {
  for (const landing of landings.toReversed())
    if (await commitInBranch(folder, landing, options.branch)) return landing.number;
  return 0;
}

/** Commits the landings after a number, in their order. It stops at one that conflicts, since later ones may rest on it. */
export async function pullLandings(
  request: Request,
  client: Client,
  project: string,
  landings: readonly Landing[],
  after: number,
): Promise<Pulled> {
  const due = landings.filter(({ number }) => number > after);
  const commits: Pulled["commits"] = [];
  for (const landing of due) {
    if (request.signal.aborted || commits.at(-1)?.branch) break;
    const read = (hash: string): Promise<Uint8Array> => client.file(project, hash);
    const delivered = await deliverLanding(request.folder, landing, read, request.options.branch);
    commits.push({ ...delivered, run: landing.run, subject: landing.message.split("\n")[0] ?? "" });
  }
  return { commits, behind: due.length - commits.length };
}

/** How these landings together moved the shape of the modules that they wrote. */
export function shapeOfLandings(
  client: Client,
  project: string,
  landings: readonly Landing[],
): Promise<ShapeChange | undefined> {
  const snapshotOf = (overlays: readonly Overlay[]): Snapshot => {
    const manifest = present(Object.assign({}, ...overlays));
    return { manifest, read: (path) => client.file(project, manifest[path] as string) };
  };
  return shapeChange(
    snapshotOf(landings.map(({ before }) => before).reverse()),
    snapshotOf(landings.map(({ after }) => after)),
  );
}

/** Says in which files the folder is not the head that passed, if in any. */
export async function untestedNotice(
  request: Request,
  client: Client,
  project: string,
  { head }: ProjectQueue,
): Promise<string[]> {
  const { manifest: tested } = await client.snapshot(project, head);
  const { manifest } = (await readHead(request)).snapshot;
  const paths = Object.keys({ ...tested, ...manifest }).filter((path) => tested[path] !== manifest[path]);
  const more = paths.length > NAMED_FILES ? ` and ${paths.length - NAMED_FILES} more` : "";
  const named = paths.slice(0, NAMED_FILES).join(", ") + more;
  return paths.length > 0 ? [`Changed meanwhile, and so not tested with these commits: ${named}.`] : [];
}

export async function pushHead(request: Request, client: Client, project: string, pulled: number): Promise<number> {
  const { snapshot, name, history, leftOut = [] } = await readHead(request);
  if (leftOut.length > 0) request.notify(leftOutNotice(leftOut), "warning");
  const about = { name, history, commands: givenCommands(request), ...limitsOf(request) };
  await client.push(project, { ...about, pulled, force: request.options.force }, snapshot);
  return Object.keys(snapshot.manifest).length;
}

/** Gives the running system this repository, as it is in the working tree. */
export function push(request: Request, project: string): Promise<{ project: string; files: number }> {
  const { error } = RunId.safeParse(project);
  if (error) throw new InputError(`A project is named as a run is: ${describeIssues(error)}.`);
  return withTurn(request, () =>
    withSystem(request, "joining", async ({ client }) => {
      const queue = await client.query("queue", { run: project }).catch(unlessMissing);
      const pulled = await lastPulled(request, queue?.landings ?? []);
      return { project, files: await pushHead(request, client, project, pulled) };
    }),
  );
}

/** Commits what has landed in a project since its last push, as far as this branch lacks it, or up to one change. */
export function pullProject(
  request: Request,
  client: Client,
  project: string,
  until?: string,
): Promise<Pulled & { queue: ProjectQueue; notes: string[] }> {
  return withTurn(request, async () => {
    const queue = await client.query("queue", { run: project });
    const last = until === undefined ? undefined : queue.landings.find(({ run }) => run === until)?.number;
    if (until !== undefined && last === undefined)
      throw new InputError(`${until} is not among the changes that wait to be delivered. Let it land first.`);
    const due = queue.landings.filter(({ number }) => number <= (last ?? number));
    const pulled = await pullLandings(request, client, project, due, await lastPulled(request, queue.landings));
    const isWhole = due.length === queue.landings.length && pulled.commits.length > 0 && !pulled.commits.at(-1)?.branch;
    return { ...pulled, queue, notes: isWhole ? await untestedNotice(request, client, project, queue) : [] };
  });
}
