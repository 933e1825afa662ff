import {
  InputError,
  LIMITS,
  type Pause,
  type PermitAnswer,
  type PermitRequest,
  type ProjectQueue,
  type Push,
  RunLimits,
  type TaskKind,
  TooManyError,
  unpriced,
} from "@planmesh/contracts";
import { dispatch } from "./dispatch.ts";
import type { Draft } from "./draft.ts";
import { cancel, endWith } from "./ending.ts";
import { giveOrder, relist } from "./entries.ts";
import { advanceQueue } from "./merge-queue.ts";
import { grant } from "./permits.ts";
import type { Entry, Head, Order, Standing } from "./project-state.ts";
import { setOpenTasks } from "./schedule.ts";
import { createRun, type Start } from "./start.ts";
import { hasEnded, unpause } from "./status.ts";
import { giveTurns, headOf } from "./turns.ts";

const LISTED_CHANGES = 1_000;

function requireProject(draft: Draft): void {
  if (!draft.find("project"))
    throw new InputError(`${draft.run.run} is a run, and no project. Make a project with: planmesh push NAME`);
}

/** Makes a project, or gives it a new head. Changes that are under way move to that head before they land. */
export function push(draft: Draft, request: Push, { graph: _graph, ...source }: Start): void {
  const { run: name } = draft.context;
  const limits = RunLimits.parse(request);
  if (!draft.find("run")) {
    createRun(draft, "project", request.name ?? name, source.submission, "");
    draft.set("project", "", { entries: 0, open: [], landings: 0, pushedAfter: 0, batch: [], suspects: [] });
  }
  requireProject(draft);
  const { landings, pushedAfter } = draft.get("project");
  const unpulled = landings - Math.max(request.pulled, pushedAfter);
  if (unpulled > 0 && !request.force) {
    throw new InputError(
      `These files lack ${unpulled} of the changes that have landed in ${name}. First run: planmesh pull ${name}; or drop them with --force.`,
    );
  }
  draft.patchRun({ limits: { ...draft.run.limits, ...limits } });
  if (hasEnded(draft.run)) unpause(draft);
  draft.set("source", "", source);
  draft.patch("project", "", { pushedAfter: landings });
  draft.emit("head.moved", { files: request.files, landed: [] });
}

/** What a new change starts from. */
export function headForChange(draft: Draft): Head {
  requireProject(draft);
  const { run } = draft.run;
  if (hasEnded(draft.run))
    throw new InputError(`The project ${run} is closed. Open it again with: planmesh push ${run}`);
  if (draft.get("project").open.length >= LIMITS.queuedChanges)
    throw new TooManyError(
      `${run} has ${LIMITS.queuedChanges} unfinished changes, which is the limit. Wait, or cancel some.`,
    );
  return headOf(draft);
}

function isObeyed(order: Order, standing: Standing): boolean {
  if (order.kind === "landed") return false;
  return hasEnded(standing) || (order.kind !== "stop" && (!standing.hold || standing.holds > order.hold));
}

/** Takes a change's standing, unless a newer one is known. The first puts it in the queue. */
export function hear(draft: Draft, run: string, standing: Standing): void {
  requireProject(draft);
  const found = draft.find("entry", run);
  const known = found?.standing.startedAt === standing.startedAt ? found : undefined;
  if (!known || known.standing.serial < standing.serial) {
    const number = known?.number ?? draft.get("project").entries + 1;
    if (!known) draft.patch("project", "", { entries: number });
    const order = known?.order && !isObeyed(known.order, standing) ? known.order : undefined;
    // A change that is resumed after its failure has its tries back.
    const returns = known && known.standing.status !== "failed" ? known.returns : 0;
    draft.set("entry", run, { ...known, run, number, standing, order, returns, heardAt: draft.context.now });
    relist(draft, run);
  }
  if (hasEnded(draft.run) && draft.get("project").open.includes(run)) giveOrder(draft, run, { kind: "stop" });
}

/** The order that a change has yet to obey. */
export function dueOrder({ order, standing }: Entry): Order | undefined {
  return standing.status === "succeeded" ? undefined : order;
}

/** After each message: moves the merge queue on, and then gives the turns that have come free. */
export function advanceProject(draft: Draft): void {
  setOpenTasks(draft, undefined, advanceQueue(draft));
  // Most messages are about permits.
  if (draft.changes.has("entry") || draft.changes.has("project")) giveTurns(draft);
  dispatch(draft);
}

/** Cancels its unfinished changes. What has landed can be pulled for as long as runs are kept. */
export function closeProject(draft: Draft): void {
  const { open } = draft.get("project");
  if (hasEnded(draft.run)) return;
  for (const run of open) giveOrder(draft, run, { kind: "stop" });
  const { files, name = draft.run.run } = headOf(draft);
  if (open.length > 0) cancel(draft);
  else endWith(draft, { name, files: files as string, verified: false, testsPassed: 0, commitMessage: "" });
}

export function queueOf(draft: Draft): ProjectQueue {
  requireProject(draft);
  const { entries, open, landings, pushedAfter } = draft.get("project");
  const changes = draft
    .ids("entry")
    .flatMap((run) => draft.get("entry", run).shown ?? [])
    .filter(({ run, number }) => number > entries - LISTED_CHANGES || open.includes(run));
  return {
    head: headOf(draft).files as string,
    changes: changes.sort((a, b) => a.number - b.number),
    landings: Array.from({ length: landings - pushedAfter }, (_, place) =>
      draft.get("landing", String(pushedAfter + place + 1)),
    ),
  };
}

/** A change's request needs its project's consent as well as its own run's, so one budget holds for them all. */
export function acquireSharedPermit(draft: Draft, request: PermitRequest, kind: TaskKind): PermitAnswer | Pause {
  const { limits, reserved } = draft.run;
  const repeated = draft.find("permit", request.permit);
  if (repeated) return { answer: "granted", outputTokens: repeated.outputTokens, leaseMs: draft.context.leaseMs };
  if (reserved.permits >= (limits.concurrency ?? LIMITS.concurrency)) return { answer: "wait" };
  if (limits.maxCost !== undefined && !request.price)
    return { reason: "configuration", message: unpriced(request.model) };
  return grant(draft, request, { kind });
}
