import {
  addSpending,
  assumedBeyond,
  type Charged,
  costOf,
  dearestRates,
  type Pause,
  type PermitAnswer,
  type PermitRequest,
  type Settlement,
  type Usage,
  unpriced,
} from "@planmesh/contracts";
import { concurrencyOf } from "./dispatch.ts";
import type { Draft } from "./draft.ts";
import { currentTask, setTaskStatus } from "./schedule.ts";
import type { Permit, Run } from "./state.ts";
import { halt } from "./status.ts";

/** The last of a budget is granted as a smaller cap, but not one so small that the reply would be cut and wasted. */
const SMALLEST_CAP_TOKENS = 1_024;

const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0, cachedTokens: 0, estimated: false, billedUsd: 0 };

function amountOf(usage: Usage, price: Permit["price"]): Charged {
  return { tokens: usage.inputTokens + usage.outputTokens, costUsd: costOf(usage, price) ?? 0 };
}

function fullAmount(
  { price, inputTokensAtMost: inputTokens, ...permit }: Permit,
  outputTokens = permit.outputTokens,
): Charged {
  const usage = { inputTokens, outputTokens, cachedTokens: 0, estimated: false };
  return amountOf(usage, price && dearestRates(price, inputTokens));
}

function plus(total: Charged, amount: Charged, sign: 1 | -1): Charged {
  return { tokens: total.tokens + sign * amount.tokens, costUsd: Math.max(0, total.costUsd + sign * amount.costUsd) };
}

function reserve(draft: Draft, permit: Permit, sign: 1 | -1): void {
  const { reserved } = draft.run;
  draft.patchRun({ reserved: { ...plus(reserved, fullAmount(permit), sign), permits: reserved.permits + sign } });
}

function charge(draft: Draft, amount: Charged, sign: 1 | -1): void {
  draft.patchRun({ charged: plus(draft.run.charged, amount, sign) });
}

function spend(
  draft: Draft,
  { task, kind, component, price }: Permit,
  model: string,
  usage: Usage,
  calls: 0 | 1,
): void {
  const spending = { ...usage, calls, costUsd: costOf(usage, price), models: [model] };
  draft.patchRun({ spending: addSpending(draft.run.spending, spending) });
  draft.emit("call.settled", { task, kind, component, spending, charged: draft.run.charged });
}

/** The most output that fits both budgets, beside all that is charged and reserved. */
function affordableOutput({ limits, charged, reserved }: Run, { inputTokensAtMost, price }: PermitRequest): number {
  const tokens = (limits.maxTokens ?? Number.POSITIVE_INFINITY) - charged.tokens - reserved.tokens - inputTokensAtMost;
  if (limits.maxCost === undefined || !price) return tokens;
  const { input, output } = dearestRates(price, inputTokensAtMost);
  const microUsd = (limits.maxCost - charged.costUsd - reserved.costUsd) * 1e6 - inputTokensAtMost * input;
  return microUsd <= 0 ? 0 : Math.min(tokens, Math.floor(microUsd / output));
}

function spentMessage({ limits, charged, spending }: Run, neededTokens: number): string {
  const assumed = assumedBeyond(spending, charged);
  const [spentTokens, spentUsd] = [charged.tokens - assumed.tokens, charged.costUsd - assumed.costUsd];
  const tokens = limits.maxTokens === undefined ? [] : [`${spentTokens} of ${limits.maxTokens} tokens (--max-tokens)`];
  const cost = limits.maxCost === undefined ? [] : [`$${spentUsd.toFixed(4)} of $${limits.maxCost} (--max-cost)`];
  const more = `${assumed.tokens} more tokens${assumed.costUsd > 0 ? ` ($${assumed.costUsd.toFixed(4)})` : ""}`;
  const unknown = assumed.tokens > 0 ? ` Calls whose usage is unknown may have taken ${more}, which count too.` : "";
  return `The budget has no room for another call, which could take ${neededTokens} tokens: ${[...tokens, ...cost].join(" and ")} used.${unknown} A larger one continues the run.`;
}

/** Charges in full each permit that expires by `time`. */
export function lapsePermits(draft: Draft, time: number): void {
  for (const id of draft.ids("permit")) {
    const permit = draft.get("permit", id);
    if (permit.lapsed || permit.expiresAt > time) continue;
    draft.patch("permit", id, { lapsed: true });
    reserve(draft, permit, -1);
    charge(draft, fullAmount(permit), 1);
    const guess = {
      inputTokens: Math.ceil(permit.inputTokensAtMost / 4),
      outputTokens: 0,
      cachedTokens: 0,
      estimated: true,
    };
    spend(draft, permit, permit.model, guess, 1);
  }
}

export function acquirePermit(draft: Draft, request: PermitRequest): PermitAnswer {
  const { leaseMs } = draft.context;
  const task = currentTask(draft, request);
  const repeated = draft.find("permit", request.permit);
  if (repeated) return { answer: "granted", outputTokens: repeated.outputTokens, leaseMs };
  if (task?.status !== "issued") return { answer: "withdrawn" };
  const reply = task.replies[request.call];
  if (reply) return { answer: "stored", reply };

  const { run } = draft;
  const park = (): PermitAnswer => {
    setTaskStatus(draft, request.task, { status: "parked" });
    return { answer: "withdrawn" };
  };
  if (run.limits.maxCost !== undefined && !request.price)
    halt(draft, { reason: "configuration", message: unpriced(request.model) });
  if (draft.run.halt || run.status !== "running") return park();
  // Another delivery of this task may be paying for the very same reply.
  const twin = task.permit === undefined ? undefined : draft.find("permit", task.permit);
  if ((twin && !twin.lapsed) || run.reserved.permits >= concurrencyOf(run)) return { answer: "wait" };

  const answer = grant(draft, request, task);
  if (!("answer" in answer)) {
    halt(draft, answer);
    return park();
  }
  if (answer.answer === "granted") draft.patch("task", request.task, { permit: request.permit });
  return answer;
}

/** Holds a request's cost against the budget, or says why there is no room for it. */
export function grant(
  draft: Draft,
  request: PermitRequest,
  task: Pick<Permit, "kind" | "component">,
): PermitAnswer | Pause {
  const { run } = draft;
  const { now, leaseMs } = draft.context;
  const outputTokens = Math.min(request.outputTokens, affordableOutput(run, request));
  if (outputTokens < request.outputTokens && run.reserved.permits > 0) return { answer: "wait" };
  const leastTokens = Math.min(request.outputTokens, Math.max(SMALLEST_CAP_TOKENS, run.longestReplyTokens * 1.5));
  if (outputTokens < leastTokens)
    return { reason: "budget", message: spentMessage(run, Math.ceil(request.inputTokensAtMost + leastTokens)) };
  const { call, model, price, inputTokensAtMost } = request;
  const about = { task: request.task, kind: task.kind, component: task.component, call, model, price };
  const permit = { ...about, inputTokensAtMost, outputTokens, expiresAt: now + leaseMs, lapsed: false };
  draft.set("permit", request.permit, permit);
  reserve(draft, permit, 1);
  return { answer: "granted", outputTokens, leaseMs };
}

export function renewPermit(draft: Draft, id: string): boolean {
  const permit = draft.find("permit", id);
  if (permit && !permit.lapsed) draft.patch("permit", id, { expiresAt: draft.context.now + draft.context.leaseMs });
  return permit !== undefined && draft.find("task", permit.task) !== undefined;
}

export function settlePermit(draft: Draft, { permit: id, reply, usage = reply?.usage }: Settlement): void {
  const permit = draft.find("permit", id);
  if (!permit) return;
  draft.set("permit", id, undefined);
  if (permit.lapsed) charge(draft, fullAmount(permit), -1);
  else reserve(draft, permit, -1);
  if (!usage) {
    // What was assumed for it no longer counts, and the events must say so.
    if (permit.lapsed) spend(draft, permit, permit.model, NO_USAGE, 0);
    return;
  }

  // Usage that the endpoint did not report is charged at the most that it could be.
  const written = reply ? Math.max(Buffer.byteLength(reply.text), usage.outputTokens) : permit.outputTokens;
  const atMost = fullAmount(permit, Math.min(permit.outputTokens, written));
  charge(draft, usage.estimated ? atMost : amountOf(usage, permit.price), 1);
  const { billedUsd: _, cacheWriteTokens: __, ...counts } = usage;
  const unseen = permit.lapsed ? { ...counts, inputTokens: 0, cachedTokens: 0 } : usage;
  spend(draft, permit, reply?.model ?? permit.model, unseen, permit.lapsed ? 0 : 1);
  draft.patchRun({ longestReplyTokens: Math.max(draft.run.longestReplyTokens, usage.outputTokens) });
  const task = draft.find("task", permit.task);
  if (reply && task?.kind === permit.kind && !task.replies[permit.call]) {
    draft.patch("task", permit.task, {
      replies: { ...task.replies, [permit.call]: draft.store(JSON.stringify(reply)) },
    });
  }
}
