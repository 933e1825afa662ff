import type { RunResult } from "@planmesh/contracts";
import { canonical } from "@planmesh/contracts/hash";
import { kindOfPath } from "@planmesh/targets";
import type { Draft } from "./draft.ts";
import { cancel, endWith, fail } from "./ending.ts";
import { remove, touchAll } from "./graph-state.ts";
import { differingPaths, headKey, writtenPaths } from "./holds.ts";
import type { Hold, Order } from "./project-state.ts";
import { requestFix } from "./requests.ts";
import { setOpenTasks } from "./schedule.ts";
import { beginWork, type Start } from "./start.ts";
import { hasEnded } from "./status.ts";
import { hasGraph, pathsIn, stepsOf, withoutPaths } from "./steps.ts";
import { namesFile } from "./turns.ts";

const OVERTAKEN = "Another change has revised these files since, so write your part of them again";

/** Plans from the start on another head. The user's answers stay. */
function restart(draft: Draft, head: Start): void {
  const { answers, questionRounds } = draft.workflow;
  for (const id of draft.ids("contract")) remove(draft, id);
  setOpenTasks(draft, undefined, {});
  for (const table of ["change", "plan", "shared"] as const) draft.set(table, "", undefined);
  beginWork(draft, head);
  draft.patchWorkflow({ answers, questionRounds });
}

/** Moves the steps to another head, to be proven there. Files that differ there are written again, and the rest stay. */
function rebase(draft: Draft, { graph: _graph, ...source }: Start, changed: readonly string[]): void {
  setOpenTasks(draft, undefined, {});
  draft.set("source", "", source);
  draft.patchWorkflow({ repository: undefined, baseline: undefined });
  for (const step of stepsOf(draft)) {
    const { id } = step;
    setOpenTasks(draft, id, {});
    if (draft.get("state", id).name === "diagnosing") draft.transition(id, { type: "diagnosed" });
    draft.patchWork(id, { passedKey: undefined });
    draft.patch("attempts", id, { failedOn: undefined });
    for (const side of ["code", "tests"] as const) {
      const lost = pathsIn(step, side).filter((path) => changed.includes(path));
      if (lost.length === 0 || !draft.get("work", id)[side]) continue;
      requestFix(draft, id, side, { reasons: [`${OVERTAKEN}: ${lost.join(", ")}.`] });
    }
  }
  const { code, tests } = draft.get("change");
  draft.patch("change", "", { code: withoutPaths(code, changed), tests: withoutPaths(tests, changed), derived: {} });
}

/** A change that nothing on the new head bears on stays where it is, and so keeps the start of its prompts. */
function moveTo(draft: Draft, held: Extract<Hold, { key: string }>, given: Start): void {
  const source = draft.get("source");
  const head = { ...given, submission: { ...source.submission, ...given.submission } };
  if (headKey(head) === headKey(source)) return;
  if (held.for === "planning" || head.graph || hasGraph(draft)) {
    restart(draft, head);
    return;
  }
  const [changed, own] = [differingPaths(source.files, head.files), writtenPaths(draft)];
  const matters = (path: string): boolean =>
    own.includes(path) || (kindOfPath(path) === "source" && namesFile(held.mentions, path));
  const hasNewCommands = canonical(head.submission.commands) !== canonical(source.submission.commands);
  if (draft.get("membership").wasReturned || hasNewCommands || changed.some(matters)) rebase(draft, head, changed);
}

/** Does as the project says, unless that was done already. `head` is the one that a `go` names, if that is a new one. */
export function obey(draft: Draft, order: Order, head?: Start): void {
  const { hold, holds, granted, needs, result } = draft.get("membership");
  // A change that is cancelled too late has landed all the same.
  if (order.kind === "landed" && draft.run.status !== "succeeded") endWith(draft, result as RunResult);
  if (order.kind === "landed" || hasEnded(draft.run)) return;
  if (order.kind === "stop") {
    // If it is resumed, it asks for everything anew.
    draft.patch("membership", "", { hold: undefined, granted: [], needs: undefined, wasReturned: true });
    if (order.reason) fail(draft, order.reason, "input");
    else cancel(draft);
    return;
  }
  if (!hold || order.hold !== holds) return;
  if (order.kind === "return") {
    draft.patch("membership", "", { hold: undefined, granted: [], wasReturned: true, result: undefined });
    draft.emit("change.returned", { reason: order.reason });
  } else if (hold.for !== "landing") {
    if (head) moveTo(draft, hold, head);
    const earlier = needs ? [] : order.earlier;
    draft.patch("membership", "", { hold: undefined, granted: [...granted, hold.key], earlier, wasReturned: false });
    touchAll(draft);
  }
}

/** The planner says that earlier changes must land first. It is asked again once they have. */
export function awaitEarlier(draft: Draft, needs: number[]): string[] {
  const earlier = draft.find("membership")?.earlier ?? [];
  const unknown = needs.filter((number) => !earlier.some((change) => change.number === number));
  if (unknown.length > 0) return [`There is no earlier change ${unknown.join(", ")} to wait for. Plan this one.`];
  draft.patch("membership", "", { needs });
  return [];
}
