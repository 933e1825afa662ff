import { type Client, emptyView, newRunName, type RunView } from "@planmesh/client";
import {
  DEFAULT_CONCURRENCY,
  InputError,
  LIMITS,
  NotFoundError,
  type RunLimits,
  WorkerRole,
} from "@planmesh/contracts";
import { checkModels, withModel } from "@planmesh/host/model";
import { holdingCommand, type System, withSystem } from "@planmesh/host/system";
import { Journal, type LastRun } from "@planmesh/repository";
import { budgetOf, numberSetting } from "@planmesh/settings";
import { deliverResult } from "./delivery.ts";
import { followRun, getDecision } from "./follow.ts";
import { shapeChange } from "./health.ts";
import { isDryRun, type NewRun } from "./new-run.ts";
import type { Outcome } from "./outcome.ts";
import { splitOvergrown } from "./overgrown.ts";
import { withScreenshot } from "./project.ts";
import type { Request } from "./request.ts";

export interface Work {
  /** The folder's last run, to continue. */
  continued?: LastRun | undefined;
  /** The run to start if there is none to continue, or if the system no longer has it. */
  fresh?: NewRun;
  /** A model is sure to be asked, so a missing or unreachable one is reported before anything starts. */
  needsModel: boolean;
  /** A decision to send to the continued run. */
  decide?: (client: Client, run: string) => Promise<unknown>;
}

export function limitsOf({ environment }: Request): RunLimits {
  const limits = {
    ...budgetOf(environment),
    concurrency: numberSetting(environment, "PLANMESH_CONCURRENCY", { min: 1, max: LIMITS.concurrency, integer: true }),
  };
  return Object.fromEntries(Object.entries(limits).filter(([, value]) => value !== undefined));
}

export function unlessMissing(error: unknown): undefined {
  if (!(error instanceof NotFoundError)) throw error;
}

async function begin(
  request: Request,
  { client, isOwn }: System,
  { continued, fresh, decide }: Work,
): Promise<{ last: LastRun; shownUntil: number }> {
  const { yes, model } = request.options;
  const journal = new Journal(request.folder);
  const options = {
    ...(isOwn ? { concurrency: DEFAULT_CONCURRENCY } : { model }),
    ...limitsOf(request),
  };
  const earlier = continued ?? journal.last();
  const open =
    earlier && !earlier.closed ? await client.query("status", { run: earlier.run }).catch(unlessMissing) : undefined;
  if (continued && open && open.status !== "cancelled") {
    await decide?.(client, open.run);
    // A dry run's --yes only takes the suggestions. It approves nothing, then or later.
    const mayApprove = !(isDryRun(continued) && open.proposal);
    const wasDryRun = isDryRun(journal.last());
    await journal.remember(continued);
    const agreed = wasDryRun ? mayApprove && Boolean(yes) : yes;
    await client.command(open.run, "resume", { ...options, yes: agreed, workersLost: isOwn });
    return { last: continued, shownUntil: open.sequence };
  }
  if (!fresh) throw new InputError('There is no run to continue here. Start one with: planmesh build "what you want"');
  const { submission, files, ...remembered } = fresh;
  const last = { ...remembered, run: newRunName(), closed: false };
  // It is remembered first, so that a crash can leave no run that the folder does not know of.
  await journal.remember(last);
  await client.submit({ ...submission, ...options, yes, run: last.run }, files).catch(async (error: unknown) => {
    if (error instanceof InputError) await journal.remember(earlier ?? { ...last, closed: true });
    throw error;
  });
  if (open?.status === "running" || open?.status === "paused") {
    if (!isDryRun(earlier)) request.notify(`Run ${open.run} was unfinished, and is cancelled in favour of this one.`);
    await client.command(open.run, "cancel", {});
  }
  return { last, shownUntil: 0 };
}

async function finish(request: Request, client: Client, view: RunView, last: LastRun): Promise<Outcome> {
  const { folder } = request;
  const { run, status, result } = view;
  if (status === "running") return { kind: "interrupted", folder, view };
  const delivered = result && (await deliverResult(request, client, { run, result, base: last.base, last }));
  if (status === "cancelled" || view.failure?.cause === "input")
    await new Journal(folder).remember({ ...last, closed: true });
  if (status === "paused" || status === "cancelled") return { kind: status, folder, view };
  if (status === "failed" || !delivered) return { kind: "failed", folder, view, delivered };
  if (delivered.branch) return { kind: "blocked", folder, view, delivered };
  if (view.kind === "plan") return { kind: "planned", folder, view };
  const report = withScreenshot(folder, await client.query("report", { run }));
  const found = { manifest: last.base, read: (path: string) => client.file(run, last.base[path] as string) };
  const shape = await shapeChange(found, await client.snapshot(run, result.files));
  return { kind: "delivered", folder, view, delivered, shape, report };
}

async function runOnSystem(request: Request, system: System, work: Work): Promise<Outcome> {
  const { folder, signal, ask } = request;
  const { last, shownUntil } = await begin(request, system, work);
  await system.start(WorkerRole.options);
  const view = emptyView(last.run);
  const record = new Journal(folder).recorder(last.run);
  for (;;) {
    await followRun(request, system.client, view, { shownUntil, record });
    if (view.status === "paused" && view.proposal && !signal.aborted) {
      if (isDryRun(last)) return { kind: "proposed", folder, view };
      // A run that began as a dry run pauses here even so.
      if (request.options.yes) {
        await system.client.command(last.run, "approve", {});
        continue;
      }
    }
    const needsDecision = view.questions.length > 0 || view.proposal;
    if (signal.aborted || !needsDecision || !ask) return finish(request, system.client, view, last);
    if (!(await getDecision(request, system.client, view))) return { kind: "interrupted", folder, view };
  }
}

/** Runs `use` on a system that can do the work: the one that is up, or one of this command's own. */
export async function withWorkers<Value>(
  given: Request,
  work: Pick<Work, "needsModel" | "decide">,
  use: (request: Request, system: System) => Promise<Value>,
): Promise<Value> {
  const { record, replay, sandbox, model } = given.options;
  const { maxCost } = limitsOf(given);
  const elsewhere = Boolean(given.environment.NATS_URL) || (await holdingCommand(given)) === "up";
  if (elsewhere && (record || replay || sandbox || model?.startsWith("local:"))) {
    throw new InputError(
      "--record, --replay, --sandbox and local models belong to the workers, which run elsewhere. Give them to planmesh serve or planmesh up.",
    );
  }
  const run = async (request: Request): Promise<Value> => {
    const checked = work.needsModel && !elsewhere ? await checkModels(request, maxCost) : request;
    return withSystem(checked, work.decide ? "joining" : "building", (system) => use(request, system));
  };
  return elsewhere ? run(given) : withModel(given, run);
}

/** A system that is ready for one run after another. */
export interface Runs {
  run(request: Request, work: Work): Promise<Outcome>;
  cancel(run: string): Promise<unknown>;
}

export function runsOn(system: System): Runs {
  return {
    run: (request, work) => runOnSystem(request, system, work),
    cancel: (run) => system.client.command(run, "cancel", {}),
  };
}

export function withRuns<Value>(
  given: Request,
  work: Pick<Work, "needsModel" | "decide">,
  use: (request: Request, runs: Runs) => Promise<Value>,
): Promise<Value> {
  return withWorkers(given, work, (request, system) => use(request, runsOn(system)));
}

/** Starts or continues a run, follows it, gets it the user's decisions, and delivers its result. */
export async function execute(given: Request, work: Work): Promise<Outcome> {
  if (work.continued?.backlog) {
    const { continueBacklog } = await import("./backlog.ts");
    return continueBacklog(given, work.continued, work.decide);
  }
  return withRuns(given, work, async (request, runs) => splitOvergrown(request, runs, await runs.run(request, work)));
}
