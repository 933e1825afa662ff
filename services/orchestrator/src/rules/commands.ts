import { type DeadLetter, InputError, type ReceivedOf, RunLimits } from "@planmesh/contracts";
import { reportBug } from "./bug-reports.ts";
import { approveChange } from "./changing.ts";
import { issue, reissue } from "./dispatch.ts";
import type { Draft } from "./draft.ts";
import { cancel } from "./ending.ts";
import { touchAll } from "./graph-state.ts";
import { NO_REPAIRS } from "./ladder.ts";
import { bugOf } from "./lifecycle.ts";
import { lapsePermits } from "./permits.ts";
import { closeProject } from "./project.ts";
import { applyResult } from "./results.ts";
import { hasEnded, unpause } from "./status.ts";
import { giveTurns } from "./turns.ts";

const COMMANDS_REMEMBERED = 8;

/** Obeys a command unless this very message was obeyed before. */
export function once(draft: Draft, obey: () => void): void {
  const { cause } = draft.context;
  if (draft.run.commands.includes(cause)) return;
  obey();
  draft.patchRun({ commands: [...draft.run.commands, cause].slice(-COMMANDS_REMEMBERED) });
}

export function answer(draft: Draft, given: readonly string[], round?: number): void {
  const { questions, run } = draft.run;
  if (round !== undefined && round !== draft.workflow.questionRounds)
    throw new InputError(`These answers are not to the latest questions of run ${run}. Read those, and answer again.`);
  if (questions.length === 0) throw new InputError(`Run ${run} has no open questions.`);
  if (given.length > questions.length)
    throw new InputError(`There are ${given.length} answers to ${questions.length} questions.`);
  const answers = questions.map(({ question, suggestion }, index) => ({
    question,
    answer: given[index]?.trim() || suggestion,
  }));
  draft.patchWorkflow({ answers: [...draft.workflow.answers, ...answers] });
  draft.patchRun({ questions: [] });
  draft.emit("questions.answered", { answers });
  unpause(draft);
}

export function approve(draft: Draft): void {
  if (!draft.run.proposal) throw new InputError(`Run ${draft.run.run} has no plan that waits for approval.`);
  unpause(draft);
  approveChange(draft);
}

export function accept(draft: Draft, note: string | undefined): void {
  const { run, result, status, accepted } = draft.run;
  if (!result?.verified) throw new InputError(`Run ${run} has no verified result to accept. Its status is: ${status}.`);
  if (accepted) return;
  draft.patchRun({ accepted: true });
  draft.emit("run.accepted", { note });
}

export function cancelRun(draft: Draft): void {
  const { run, status } = draft.run;
  if (draft.run.kind === "project") closeProject(draft);
  else if (status === "succeeded")
    throw new InputError(`Run ${run} has succeeded already, so there is nothing to cancel.`);
  else if (status !== "cancelled") cancel(draft);
}

/** A failed run gets its tries back. */
function resetFailures(draft: Draft): void {
  draft.patchWorkflow({ packageChoices: 0 });
  draft.patch("schedule", "", { refusal: undefined });
  for (const id of draft.ids("contract").filter((other) => draft.get("state", other).name === "failed")) {
    draft.patch("attempts", id, { repairs: NO_REPAIRS, replans: 0, unusableReviews: 0 });
    draft.patch("schedule", id, { refusal: undefined });
    draft.transition(id, { type: "resumed" });
    if (bugOf(draft.get("state", id))) reportBug(draft, id, "user", []);
  }
  touchAll(draft);
}

/** `budget` is the operator's, which a run goes back to when it gives up its own. */
export function resume(draft: Draft, request: ReceivedOf<"resume">, budget: RunLimits = {}): void {
  const { run, status, limits, questions, proposal } = draft.run;
  if (status === "cancelled") throw new InputError(`Run ${run} was cancelled. Start a new one.`);
  if (status === "succeeded") return;
  const yes = request.yes ?? draft.run.yes;
  const given = RunLimits.parse(request.maxCost === null ? { ...request, maxCost: budget.maxCost } : request);
  const model = request.model === null ? undefined : (request.model ?? draft.run.model);
  draft.patchRun({ limits: { ...limits, ...given }, yes, model });
  if (request.workersLost) lapsePermits(draft, Number.POSITIVE_INFINITY);
  if (questions.length > 0 || proposal) {
    // A run that has `yes` and still waits for approval is a dry run, whose `yes` only took the suggested answers.
    if (proposal && request.yes) approve(draft);
    else if (!proposal && yes) answer(draft, []);
    return;
  }
  if (status === "failed") resetFailures(draft);
  unpause(draft);
  reissue(draft, "parked", "dead");
}

export function lettersOf(draft: Draft): DeadLetter[] {
  return draft.ids("task").flatMap((id) => {
    const { letter, kind, component } = draft.get("task", id);
    return letter ? { ...letter, kind, component } : [];
  });
}

/** Replays or drops the run's dead letters, or the one that is named, and gives their ids. */
export function settleLetters(draft: Draft, action: "replay" | "drop", only: string | undefined): string[] {
  const letters = lettersOf(draft).filter(({ id }) => only === undefined || id === only);
  if (letters.length > 0 && draft.run.pause?.reason === "dead-letters") unpause(draft);
  for (const { task: reference, error } of letters) {
    if (!reference || !draft.find("task", reference.task)) continue;
    if (action === "replay") issue(draft, reference.task);
    else applyResult(draft, reference.task, { kind: "unusable", reason: `its dead letter was dropped (${error})` });
  }
  return letters.map(({ id }) => id);
}

/** What the passing of time calls for. `messagesLost`: the bus may have lost what it was carrying. */
export function tick(draft: Draft, messagesLost: boolean): void {
  const { now, generation } = draft.context;
  lapsePermits(draft, now);
  if (draft.run.kind === "project") giveTurns(draft);
  if (hasEnded(draft.run) || (draft.run.generation === generation && !messagesLost)) return;
  draft.patchRun({ generation });
  reissue(draft, "issued");
}
