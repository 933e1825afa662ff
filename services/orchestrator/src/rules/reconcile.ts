import { dependenciesOf, type NamedStep, type TaskKind } from "@planmesh/contracts";
import { fingerprint } from "@planmesh/contracts/hash";
import type { Side } from "@planmesh/graph";
import type { Draft } from "./draft.ts";
import * as fresh from "./freshness.ts";
import { currentFiles, usersOf } from "./graph-state.ts";
import { type Checking, fixesOf, nextState } from "./lifecycle.ts";
import { setOpenTasks, type Wanted } from "./schedule.ts";
import type { Rollup } from "./state.ts";
import { changeKey, pathsIn, stepOf, stepsOf } from "./steps.ts";

const SIDES = ["code", "tests"] as const;

function rollupsBelow(draft: Draft, id: string): Rollup[] {
  return dependenciesOf(draft.get("contract", id)).map((other) => draft.get("rollup", other));
}

/** Declarations are their own code, unless a person has edited the file: then a model brings it up to date. */
function writeDeclarations(draft: Draft, id: string): void {
  const { kind, files: paths, interface: declared } = draft.get("contract", id);
  const { code } = draft.get("work", id);
  if (kind !== "types" || (code && code.author !== "model")) return;
  const files = { [paths[0] as string]: draft.store(`${declared.trimEnd()}\n`) };
  if (fingerprint(files) === fingerprint(code?.files) && fresh.outdated(draft, id, "code").length === 0) return;
  draft.patch("work", id, { code: { author: "model", files, inputs: fresh.inputsNow(draft, id, "code") } });
  draft.emit("code.written", { component: id, round: draft.get("schedule", id).rounds.code ?? 0, files, diff: "" });
}

export function closureFingerprint(draft: Draft, id: string): string | undefined {
  const below = rollupsBelow(draft, id).map(({ closure }) => closure);
  if (!draft.get("work", id).code || below.includes(undefined)) return undefined;
  return fingerprint([currentFiles(draft, id, "code"), below.sort()]);
}

function mustWrite(draft: Draft, id: string, side: Side): boolean {
  return fresh.reasonsToWrite(draft, id, side).length > 0;
}

/** What a component's files and results call for. `key` is that of a test run now. */
function needsOf(draft: Draft, id: string, key: string, isReady: boolean): Checking | "writing" {
  if (SIDES.some((side) => mustWrite(draft, id, side))) return "writing";
  if (draft.get("work", id).passedKey !== key) return isReady ? "testing" : "waiting";
  return !fresh.hasReview(draft, id) ? "reviewing" : isReady ? "accepted" : "waiting";
}

/** The first step is tested once all are written, and the others are accepted with it. */
function needsOfStep(draft: Draft, id: string, key: string): Checking | "writing" {
  const ids = stepsOf(draft).map((step) => step.id);
  const unwritten = ids.filter((other) => SIDES.some((side) => mustWrite(draft, other, side)));
  if (unwritten.length > 0) return unwritten.includes(id) ? "writing" : "waiting";
  const needs = needsOf(draft, ids[0] as string, key, draft.workflow.baseline !== undefined);
  return id === ids[0] || needs === "accepted" ? needs : "waiting";
}

/** Brings a component's state up to date, and what its users read of it. True if the latter changed. */
function assess(draft: Draft, id: string): boolean {
  const [before, was, below] = [draft.get("rollup", id), draft.get("state", id), rollupsBelow(draft, id)];
  const closure = closureFingerprint(draft, id);
  const key = fresh.verifyKey(draft, id, { closure });
  const soundBelow = below.every(({ sound }) => sound);
  const needs = stepOf(draft, id) ? needsOfStep(draft, id, key) : needsOf(draft, id, key, soundBelow);
  const state = nextState(was, { type: "assessed", needs, key });
  if (state !== was) draft.set("state", id, state);

  const sound = soundBelow && (state.name === "reviewing" || state.name === "accepted");
  const stopped = state.name === "failed" || below.some((dependency) => dependency.stopped);
  const changed = closure !== before.closure || sound !== before.sound || stopped !== before.stopped;
  if (changed) draft.set("rollup", id, { closure, sound, stopped });
  return changed;
}

function writingTasks(draft: Draft, id: string, sides: readonly Side[]): Wanted {
  const { packages, devPackages } = draft.plan;
  if (packages.length + devPackages.length > 0 && !fresh.isPrepared(draft) && !stepOf(draft, id)) return {};
  const fixes = fixesOf(draft.get("state", id));
  const due = sides.filter((side) => mustWrite(draft, id, side));
  // `examples` adds nothing, and without it a task that an older Planmesh issued keeps its key.
  const inputs = (side: (typeof due)[number]): object => ({ ...fresh.inputsNow(draft, id, side), examples: undefined });
  return Object.fromEntries(due.map((side) => [side, fingerprint([inputs(side), fixes[side]])]));
}

/** Steps that share a file take turns, in their order. All wait while one has failed or is being planned again. */
function wantedOfStep(draft: Draft, step: NamedStep): Wanted {
  const steps = stepsOf(draft);
  const state = draft.get("state", step.id);
  const interrupted = steps.find(({ id }) => "next" in draft.get("state", id));
  if (interrupted)
    return interrupted === step && state.name === "replanning" ? { change: fingerprint(state.replan) } : {};
  if (state.name === "writing") {
    const isFree = (side: Side): boolean =>
      !steps
        .slice(0, steps.indexOf(step))
        .some(
          (other) =>
            mustWrite(draft, other.id, side) && pathsIn(other, side).some((path) => pathsIn(step, side).includes(path)),
        );
    return writingTasks(draft, step.id, SIDES.filter(isFree));
  }
  const kind = ({ testing: "prove", diagnosing: "diagnose", reviewing: "review" } as Partial<Record<string, TaskKind>>)[
    state.name
  ];
  return kind ? { [kind]: changeKey(draft) } : {};
}

/** The tasks that each state calls for. */
function wantedTasks(draft: Draft, id: string): Wanted {
  const step = stepOf(draft, id);
  if (step) return draft.workflow.repository ? wantedOfStep(draft, step) : {};
  const state = draft.get("state", id);
  const { phase } = draft.workflow;
  if (state.name === "failed" || (phase !== "building" && phase !== "catching-up")) return {};
  if (state.name === "replanning") return { replan: fingerprint(state.replan) };
  if (state.name === "splitting") return { decompose: fingerprint(draft.get("contract", id)) };
  if (draft.run.kind === "plan") return {};
  if (state.name === "writing") return writingTasks(draft, id, SIDES);
  // Reported code waits, as it is, for the test that shows its fault.
  const isReported = state.name === "reproducing";
  if (isReported && mustWrite(draft, id, "tests")) return writingTasks(draft, id, ["tests"]);
  if (state.name === "accepted" || !fresh.isPrepared(draft)) return {};
  if (state.name === "diagnosing") return { diagnose: state.failure.key };

  const review = fresh.reviewKey(draft, id);
  const mayRun = state.name === "testing" || (isReported && rollupsBelow(draft, id).every(({ sound }) => sound));
  // A review is of the code alone, so one under way outlives a change further down.
  const mayReview = state.name === "reviewing" || draft.get("schedule", id).open.review?.key === review;
  return { ...(mayRun && { verify: fresh.verifyKey(draft, id) }), ...(mayReview && { review }) };
}

/**
 * Compares what each touched component has with what it needs, and opens or withdraws its tasks to match.
 * No rule starts a task directly, so no order of messages can leave ready work unstarted. Gives those that it looked at.
 */
export function reconcileComponents(draft: Draft): Set<string> {
  const affected = new Set<string>();
  if (draft.touched.size > 0) for (const { id } of stepsOf(draft)) draft.touched.add(id);
  for (const id of draft.touched) {
    draft.touched.delete(id);
    if (!draft.contract(id)) continue;
    if (!affected.has(id) && draft.run.kind !== "plan") writeDeclarations(draft, id);
    affected.add(id);
    if (assess(draft, id)) for (const user of usersOf(draft, id)) draft.touched.add(user);
  }
  for (const id of affected) setOpenTasks(draft, id, wantedTasks(draft, id));
  return affected;
}
