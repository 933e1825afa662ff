import type { ComponentState } from "@planmesh/contracts";
import type { ComponentView, Fault, RunView } from "./view.ts";

/** `retrying`: a task has met a fault, and is tried again. `stuck`: it has become a dead letter. */
export type ShownState = ComponentState | "paused" | "stopped" | "retrying" | "stuck";

const SETTLED = new Set<ComponentState>(["accepted", "failed", "blocked"]);

/** A component keeps its last state when its run stops or its task meets a fault, though nobody is working on it. */
export function shownState({ status }: RunView, { state, fault }: Pick<ComponentView, "state" | "fault">): ShownState {
  if (SETTLED.has(state)) return state;
  if (status === "failed" || status === "cancelled") return "stopped";
  if (fault?.isDead) return "stuck";
  if (status === "running") return fault ? "retrying" : state;
  if (state === "waiting") return state;
  return status === "paused" ? "paused" : "stopped";
}

/** What goes with the shown state, such as the cause of a fault. */
export function shownDetail(view: RunView, component: ComponentView): string {
  const state = shownState(view, component);
  if (state === "retrying" || state === "stuck") return component.fault?.error ?? "";
  return state === "stopped" ? "" : component.detail;
}

export function countShownStates(view: RunView): Map<ShownState, number> {
  const counts = new Map<ShownState, number>();
  for (const component of view.components.values()) {
    const shown = shownState(view, component);
    counts.set(shown, (counts.get(shown) ?? 0) + 1);
  }
  return counts;
}

/** The fault to tell of while the run goes on. One that needs a person comes first. */
export function standingFault({ status, faults }: RunView): Fault | undefined {
  const all = status === "running" ? [...faults.values()] : [];
  return all.find(({ isDead }) => isDead) ?? all.at(-1);
}

/** It was accepted only after its tests had failed or its review had rejected it. */
export function wasRepaired({ state, setbacks }: ComponentView): boolean {
  return state === "accepted" && setbacks > 0;
}
