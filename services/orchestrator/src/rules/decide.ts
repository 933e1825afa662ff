import { fingerprint } from "@planmesh/contracts/hash";
import { finishSteps } from "./changing.ts";
import { lettersOf } from "./commands.ts";
import { dispatch } from "./dispatch.ts";
import type { Draft } from "./draft.ts";
import { fail, succeed } from "./ending.ts";
import { isPrepared, packagesKey } from "./freshness.ts";
import { awaitsTurn, isHeld, updateStanding } from "./holds.ts";
import { advanceProject } from "./project.ts";
import { reconcileComponents } from "./reconcile.ts";
import { setOpenTasks, type Wanted } from "./schedule.ts";
import { announce } from "./shown-state.ts";
import { beginRevision } from "./start.ts";
import { hasEnded, pause } from "./status.ts";
import { hasGraph, stepsOf } from "./steps.ts";
import { tidyingOf } from "./tidying.ts";

/** One message's effect on a run. It reads and writes only its draft. */
export type Rule<Reply> = (draft: Draft) => Reply;

/** Code reads the repository first. Then, while the planner thinks, the untouched tree's tests run. */
function changeTasks(draft: Draft): Wanted {
  const { phase, repository, baseline } = draft.workflow;
  const mayPlan = phase === "changing" && draft.run.questions.length === 0;
  const planning = tidyingOf(draft) ? "split" : "change";
  const needsBaseline = phase === "editing" || !hasGraph(draft);
  return {
    ...(!repository && { survey: "" }),
    ...(mayPlan && (repository || draft.get("schedule").open.change) && { [planning]: "" }),
    ...(repository && needsBaseline && !baseline && { baseline: "" }),
  };
}

function projectTasks(draft: Draft): Wanted {
  const { phase, answers, packageProblems } = draft.workflow;
  const { kind, questions, components } = draft.run;
  if (phase === "planning") return questions.length > 0 ? {} : { plan: fingerprint(answers) };
  if (phase === "changing" || phase === "approving" || phase === "editing") return changeTasks(draft);
  if (kind === "plan") return {};
  if (packageProblems) return { packages: packagesKey(draft) };
  if (!isPrepared(draft)) return { prepare: packagesKey(draft) };
  return components.accepted === components.total ? { final: "" } : {};
}

/** With no task left, the run has gone as far as it can. */
function conclude(draft: Draft): void {
  if (draft.run.kind === "project") return;
  if (draft.run.kind === "plan") {
    succeed(draft, 0);
    return;
  }
  const { accepted, total, blocked } = draft.run.components;
  const reasons = draft.ids("contract").flatMap((id) => {
    const state = draft.get("state", id);
    return state.name === "failed"
      ? [`${stepsOf(draft).length > 0 ? "The change could not be made" : `${id} could not be built`}. ${state.reason}`]
      : [];
  });
  if (draft.workflow.phase === "editing") {
    fail(draft, reasons.join("\n\n"));
    return;
  }
  const isEarly = draft.workflow.phase === "catching-up";
  const last = isEarly
    ? `The ${draft.run.kind} was not begun. Get the build to pass, and ask again.`
    : `${accepted} of ${total} components are accepted, and ${blocked} blocked.`;
  fail(draft, [...reasons, last].join("\n\n"), isEarly ? "input" : "build");
}

function proceed(draft: Draft): void {
  const { status, halt, reserved } = draft.run;
  if (status !== "running") return;
  if (halt) {
    if (reserved.permits === 0) pause(draft, halt);
    return;
  }
  const { issued, deadLetters } = draft.run;
  if (issued.model + issued.runner > deadLetters) return;
  if (deadLetters === 0) conclude(draft);
  else {
    const message = `${deadLetters} of its tasks became dead letters: ${lettersOf(draft)[0]?.error}`;
    pause(draft, { reason: "dead-letters", message });
  }
}

function advance(draft: Draft): void {
  do {
    const affected = reconcileComponents(draft);
    for (const id of new Set([...affected, ...dispatch(draft)])) announce(draft, id);
    const { accepted, total } = draft.run.components;
    if (draft.workflow.phase === "catching-up" && accepted === total) beginRevision(draft);
    const [first] = stepsOf(draft);
    if (first && draft.get("state", first.id).name === "accepted") finishSteps(draft);
    if (hasEnded(draft.run) || isHeld(draft)) return;
  } while (draft.touched.size > 0);
  // The project's own tasks depend on the tallies, which are only now up to date.
  setOpenTasks(draft, undefined, projectTasks(draft));
  for (const id of dispatch(draft)) announce(draft, id);
  proceed(draft);
}

/** Applies a rule, then starts all the work that has become ready. */
export function decide<Reply>(draft: Draft, rule: Rule<Reply>): Reply {
  const reply = rule(draft);
  if (draft.changes.size === 0) return reply;
  if (draft.run.kind === "project" && !hasEnded(draft.run)) {
    advanceProject(draft);
    proceed(draft);
  } else if (!hasEnded(draft.run) && !awaitsTurn(draft)) advance(draft);
  updateStanding(draft);
  return reply;
}
