import type { DeadLetter, TaskReference, TaskReport, TaskResult } from "@planmesh/contracts";
import { ROLE_OF } from "@planmesh/contracts";
import { proposeChange } from "./changing.ts";
import { onReviewed, onUnusable, onVerified, onWritten } from "./component-results.ts";
import type { Draft } from "./draft.ts";
import { closeReplan, commitReplan } from "./editing.ts";
import { fail } from "./ending.ts";
import { onLookedUp } from "./look-ups.ts";
import { onIntegrated } from "./merge-queue.ts";
import { awaitEarlier } from "./orders.ts";
import { commitDecomposition, commitPackages, commitPlan, onQuestions } from "./planning.ts";
import { onFinalRun, onPrepared } from "./project-results.ts";
import { followDiagnosis } from "./repair.ts";
import { closeTask, currentTask, type DoneBy, noteFault, setTaskStatus } from "./schedule.ts";
import type { TaskRecord } from "./state.ts";
import { halt } from "./status.ts";
import { replanSteps } from "./step-planning.ts";
import { onBaseline, onChangeReviewed, onProved, onSurveyed } from "./step-results.ts";
import { stepOf } from "./steps.ts";
import { endsTidying, onSplit } from "./tidying.ts";

const MAX_REFUSALS = 3;

/** A planning step that can't be had is done without where that is possible. */
function doWithout(draft: Draft, { kind, component }: TaskRecord, reason: string): void {
  draft.patch("schedule", component, { refusal: undefined });
  if (kind === "split") endsTidying(draft, reason);
  else if (kind === "integrate") onIntegrated(draft, false, `It could not be tested: ${reason}`);
  else if (component === undefined) {
    fail(draft, `The ${ROLE_OF[kind]} gave nothing usable for the ${kind} task: ${reason}`);
  } else if (kind === "decompose") {
    draft.transition(component, { type: "splitEnded" });
    draft.emit("warning.raised", {
      component,
      message: `${component} could not be split, so it is built whole: ${reason}`,
    });
  } else if (kind === "replan" || kind === "change") closeReplan(draft, component);
  else onUnusable(draft, component, kind, reason);
}

/** A refused step is asked for again, with the reasons. */
function recordRefusal(draft: Draft, id: string, task: TaskRecord, reply: unknown, problems: string[]): void {
  const { kind, component } = task;
  if (component !== undefined && !draft.contract(component)) return;
  const count = (draft.get("schedule", component).refusal?.count ?? 0) + 1;
  const reasons = problems.slice(0, 12);
  draft.patch("schedule", component, {
    refusal: reasons.length > 0 ? { reply: JSON.stringify(reply), reasons, count } : undefined,
  });
  if (reasons.length === 0) return;
  draft.emit("plan.refused", { task: id, kind, component, reasons });
  if (count >= MAX_REFUSALS) doWithout(draft, task, reasons.join(" "));
}

export function applyResult(draft: Draft, id: string, result: TaskResult, by?: DoneBy): void {
  const task = draft.get("task", id);
  const mayAsk = task.component === undefined && (task.kind === "plan" || task.kind === "change");
  if (result.kind !== task.kind && result.kind !== "unusable" && !(result.kind === "questions" && mayAsk))
    throw new Error(`A ${task.kind} task got a ${result.kind} result.`);
  if (task.kind === "look-up") {
    onLookedUp(draft, id, "output" in result ? result.output : "It could not be run.", by);
    return;
  }
  const key = closeTask(draft, id, by);
  const component = task.component as string;
  if (task.component !== undefined) draft.touched.add(component);
  const step = (reply: unknown, problems: string[]): void => recordRefusal(draft, id, task, reply, problems);

  if (result.kind === "unusable") doWithout(draft, task, result.reason);
  else if (result.kind === "questions") onQuestions(draft, result.questions);
  else if (result.kind === "plan") step(result.draft, commitPlan(draft, result.draft));
  else if (result.kind === "packages") step(result.choice, commitPackages(draft, result.choice));
  else if (result.kind === "decompose")
    step(result.decomposition, commitDecomposition(draft, component, result.decomposition));
  else if (result.kind === "replan") step(result.edit, commitReplan(draft, component, result.edit));
  else if (result.kind === "change") {
    const { edit, plan, needs } = result;
    if (needs && task.component === undefined) step({ needs }, awaitEarlier(draft, needs));
    else if (task.component === undefined) step({ ...edit, ...plan }, proposeChange(draft, edit, plan, result.unmet));
    else step(plan ?? edit, plan ? replanSteps(draft, component, plan) : ['Plan the change as "steps".']);
  } else if (result.kind === "survey") onSurveyed(draft, result);
  else if (result.kind === "split") onSplit(draft, result);
  else if (result.kind === "baseline") onBaseline(draft, result);
  else if (result.kind === "prove") onProved(draft, component, key, result);
  else if (result.kind === "integrate") onIntegrated(draft, result.passed, result.account);
  else if (result.kind === "prepare") onPrepared(draft, key, result);
  else if (result.kind === "verify") onVerified(draft, component, key, result);
  else if (result.kind === "review")
    (stepOf(draft, component) ? onChangeReviewed : onReviewed)(draft, component, key, result);
  else if (result.kind === "final") onFinalRun(draft, result);
  else if (result.kind === "diagnose") {
    draft.emit("failure.diagnosed", { component, diagnosis: result });
    followDiagnosis(draft, component, result);
  } else if (result.kind === "code" || result.kind === "tests") onWritten(draft, component, result);
}

/** `role` is the one whose subject the report came on: no role speaks for another's task. */
export function onReport(draft: Draft, role: string, report: TaskReport): void {
  const task = currentTask(draft, report);
  if (!task || ROLE_OF[task.kind] !== role) return;
  const { kind, component } = task;
  if (report.status === "finished") {
    if (report.fromOldRecording && !draft.workflow.onlyWarns) draft.patchWorkflow({ onlyWarns: true });
    for (const message of report.warnings) draft.emit("warning.raised", { component, message });
    const { worker, startedAt, lookUps } = report;
    applyResult(draft, report.task, report.result, { worker, startedAt, lookUps });
  } else if (report.status === "retrying") {
    noteFault(draft, report.task, report.error);
    draft.emit("task.retried", { ...report, kind, component });
  } else {
    setTaskStatus(draft, report.task, { status: "parked" });
    halt(draft, { reason: "configuration", message: report.error });
  }
}

export function onDeadTask(draft: Draft, reference: TaskReference, letter: DeadLetter): void {
  const task = currentTask(draft, reference);
  if (!task || task.status === "dead") return;
  // A conversation waits for its look-up, and can do without it.
  if (task.kind === "look-up") {
    onLookedUp(draft, reference.task, `It could not be run: ${letter.error}`);
    return;
  }
  setTaskStatus(draft, reference.task, { status: "dead", letter });
  noteFault(draft, reference.task, letter.error);
  draft.emit("task.died", {
    task: reference.task,
    kind: task.kind,
    component: task.component,
    letter: letter.id,
    error: letter.error,
  });
}
