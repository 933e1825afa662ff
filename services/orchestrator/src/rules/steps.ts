import type { NamedStep, Overlay } from "@planmesh/contracts";
import { fingerprint } from "@planmesh/contracts/hash";
import type { Side } from "@planmesh/graph";
import type { Draft } from "./draft.ts";

// A step is a component with an intent and paths in place of a contract. The steps of a change write into one tree,
// and the first stands for them all: it is tested, diagnosed and reviewed for the whole change.

export function stepsOf(draft: Draft): NamedStep[] {
  return draft.workflow.phase === "editing" ? draft.get("change").plan.steps : [];
}

export function stepOf(draft: Draft, id: string): NamedStep | undefined {
  return stepsOf(draft).find((step) => step.id === id);
}

export function pathsIn(step: NamedStep, side: Side): string[] {
  return side === "code" ? step.files : step.tests;
}

/** The fingerprint of the whole change as it stands. */
export function changeKey(draft: Draft): string {
  const { plan, code, tests } = draft.get("change");
  return fingerprint([plan, code, tests]);
}

export function withoutPaths(overlay: Overlay, paths: readonly string[]): Overlay {
  return Object.fromEntries(Object.entries(overlay).filter(([path]) => !paths.includes(path)));
}

/** For a fresh write. Files that another step has written too are kept. */
export function discardWork(draft: Draft, step: NamedStep, side: Side): void {
  const others = stepsOf(draft).flatMap((other) => (other === step ? [] : pathsIn(other, side)));
  const own = pathsIn(step, side).filter((path) => !others.includes(path));
  draft.patch("change", "", { [side]: withoutPaths(draft.get("change")[side], own) });
}

/** The step that has most to do with a text, by the paths that the text names. */
export function stepNamedIn(draft: Draft, text: string, side: Side): NamedStep | undefined {
  const steps = stepsOf(draft).filter((step) => pathsIn(step, side).length > 0);
  const naming = (named: Side): NamedStep | undefined =>
    steps.findLast((step) => pathsIn(step, named).some((path) => text.includes(path)));
  return naming(side) ?? naming(side === "code" ? "tests" : "code") ?? steps[0];
}

/** Whether the project has a graph. Any other repository is changed only in steps. */
export function hasGraph(draft: Draft): boolean {
  const { graphText, settings } = draft.get("source");
  return graphText !== undefined && !settings;
}
