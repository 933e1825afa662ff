import { type Client, newRunName } from "@planmesh/client";
import { InputError, isFinished, type QueueEntry, WorkerRole } from "@planmesh/contracts";
import { fingerprint } from "@planmesh/contracts/hash";
import type { System } from "@planmesh/host/system";
import { checkBranchName, commitInBranch, Journal, type LastRun } from "@planmesh/repository";
import { BacklogRun, type Item } from "./backlog-run.ts";
import type { Outcome } from "./outcome.ts";
import { splitOvergrown } from "./overgrown.ts";
import { givenCommands } from "./project.ts";
import { pushHead, readHead } from "./projects.ts";
import type { Request } from "./request.ts";
import { limitsOf, runsOn, unlessMissing, type Work, withWorkers } from "./run.ts";
import { withTurn } from "./turns.ts";

// A backlog is a project that lasts as long as its list: the folder is pushed, each item is submitted as a change to
// it, and each landing is pulled as it comes.

async function itemsOf({ folder, options }: Request, texts: readonly string[]): Promise<Item[]> {
  const runs = new Journal(folder).itemRuns();
  const items: Item[] = [];
  for (const text of texts) {
    const run = runs[fingerprint(text)];
    const commit = run && (await commitInBranch(folder, { run }, options.branch));
    items.push({ text, run, ...(commit && { delivered: { commit } }) });
  }
  return items;
}

/** The folder's unfinished backlog, or a new one in place of whatever else is unfinished here. */
async function openProject(request: Request, client: Client, texts: string[]): Promise<LastRun & { isNew: boolean }> {
  const journal = new Journal(request.folder);
  const { branch: onto, dryRun: planOnly = false } = request.options;
  const last = journal.last();
  const open = last && !last.closed ? await client.query("status", { run: last.run }).catch(unlessMissing) : undefined;
  const isUnfinished = open?.status === "running" || open?.status === "paused";
  const isNew = !(isUnfinished && last?.backlog && last.onto === onto);
  if (isUnfinished && isNew) {
    request.notify(`Run ${open.run} was unfinished, and is cancelled in favour of this one.`);
    await client.command(open.run, "cancel", {});
  }
  const run = isNew ? `backlog-${newRunName()}` : (last as LastRun).run;
  const commands = givenCommands(request) ?? (isNew ? undefined : last?.commands);
  const next = {
    run,
    asked: fingerprint(texts),
    flags: [],
    planOnly,
    base: {},
    onto,
    backlog: texts,
    commands,
    closed: false,
  };
  await journal.remember(next);
  return { ...next, isNew };
}

/** Sends a decision to the item that it names, or else to those that it can be meant for. */
async function sendDecision(
  request: Request,
  client: Client,
  changes: QueueEntry[],
  project: string,
  decide: NonNullable<Work["decide"]>,
): Promise<void> {
  const { command, options } = request;
  const paused = (reason: string): string[] => changes.filter(({ pause }) => pause === reason).map(({ run }) => run);
  if (command === "resume") return;
  const meant = command === "answer" ? paused("questions").slice(0, 1) : paused("approval");
  const runs = options.run && options.run !== project ? [options.run] : meant;
  if (runs.length === 0) throw new InputError(`No item of the backlog waits for you to ${command}.`);
  for (const run of runs) await decide(client, run);
}

/** Resumes the items that are under way, submits those that are not, and cancels those that have left the list. */
async function submitItems(
  request: Request,
  { client, isOwn }: System,
  project: string,
  items: Item[],
  retries: boolean,
): Promise<void> {
  const { yes, model, dryRun } = request.options;
  const options = { yes, ...(!isOwn && { model }) };
  const journal = new Journal(request.folder);
  // The user has taken its commit off the branch, which has been pushed since.
  const isDropped = async (run: string): Promise<boolean> =>
    !(await client.query("queue", { run: project })).landings.some((landing) => landing.run === run);
  const due: Item[] = [];
  for (const item of items.filter(({ delivered }) => !delivered)) {
    const { run = "" } = item;
    const known = run.startsWith(`${project}-`)
      ? await client.query("status", { run }).catch(unlessMissing)
      : undefined;
    if (known?.status === "running" || known?.status === "paused") {
      // A dry run's --yes only takes the suggestions.
      const agreed = dryRun && known.proposal ? undefined : yes;
      await client.command(run, "resume", { ...options, yes: agreed, workersLost: isOwn });
    } else if (known?.status === "succeeded" ? await isDropped(run) : !known || retries) due.push(item);
  }
  for (const item of due) item.run = `${project}-${newRunName().slice(-6)}`;
  // They are remembered first, so that a crash can leave no run that the folder does not know of.
  await journal.rememberItems(Object.fromEntries(due.map(({ text, run }) => [fingerprint(text), run as string])));
  const { changes } = await client.query("queue", { run: project });
  for (const { run } of changes.filter((change) => !isFinished(change))) {
    if (!items.some((item) => item.run === run)) await client.command(run, "cancel", {});
  }
  for (const { text, run } of due) {
    if (request.signal.aborted) return;
    await client.submit({ ...options, run, project, change: { text }, planOnly: dryRun });
  }
}

async function runBacklog(given: Request, system: System, items: Item[], decide: Work["decide"]): Promise<Outcome> {
  const { client, isOwn } = system;
  const { isNew, ...last } = await openProject(
    given,
    client,
    items.map(({ text }) => text),
  );
  const { install, test, checks: check } = last.commands ?? {};
  const request = { ...given, options: { ...given.options, install, test, check } };
  const backlog = new BacklogRun(request, client, last.run, items);
  if (isNew) await pushHead(request, client, last.run, 0);
  else {
    await backlog.catchUp();
    await client.command(last.run, "resume", { ...limitsOf(request), workersLost: isOwn });
    if (!backlog.isBlocked) await backlog.pushEdits();
  }
  if (decide)
    await sendDecision(request, client, (await client.query("queue", { run: last.run })).changes, last.run, decide);
  const starting = system.start(WorkerRole.options);
  await Promise.all([submitItems(request, system, last.run, items, !decide || request.command === "resume"), starting]);
  await backlog.follow();
  return backlog.finish(last);
}

/** Makes each request a change of its own, all at once, and commits each as it lands. Those that have landed are left out. */
export function changeEach(request: Request, texts: readonly string[], decide?: Work["decide"]): Promise<Outcome> {
  const { folder, options, environment } = request;
  if (options.input || options.acceptance)
    throw new InputError(
      "--each takes no --input or --acceptance. Put your files in the repository, and name them in the items.",
    );
  if (environment.PLANMESH_RECORD || environment.PLANMESH_REPLAY)
    throw new InputError("A recording holds one change at a time, so --each takes no --record or --replay.");
  givenCommands(request);
  return withTurn(request, async () => {
    // Whatever is wrong with the folder is said before any server starts.
    await readHead(request);
    if (options.branch !== undefined) await checkBranchName(folder, options.branch);
    const items = await itemsOf(request, texts);
    const last = new Journal(folder).last();
    if (items.every(({ delivered }) => delivered) && !(last?.backlog && !last.closed))
      return { kind: "backlog", folder, rows: BacklogRun.rowsOf(items, new Map()), notes: [] };
    return withWorkers(request, { needsModel: !decide, decide }, async (hosted, system) =>
      splitOvergrown(hosted, runsOn(system), await runBacklog(hosted, system, items, decide)),
    );
  });
}

/** Goes on with the folder's unfinished backlog, on its branch. */
export function continueBacklog(
  request: Request,
  { backlog = [], onto }: LastRun,
  decide: Work["decide"],
): Promise<Outcome> {
  return changeEach({ ...request, options: { ...request.options, branch: onto } }, backlog, decide);
}
