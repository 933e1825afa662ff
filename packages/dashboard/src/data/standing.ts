import { type ComponentView, countStates, type RunView } from "@planmesh/client/view";
import type { ComponentState, RunEvent } from "@planmesh/contracts";
import { type RunStore, useRun } from "./run-store.ts";

export type ShownState = ComponentState | "paused" | "stopped";

const AT_REST = new Set<ComponentState>(["waiting", "accepted", "failed", "blocked"]);
const ENDINGS = new Set<RunEvent["type"]>(["planmesh.run.succeeded", "planmesh.run.failed", "planmesh.run.cancelled"]);

/** A component keeps its last state when its run stops, though nobody is working on it. */
export function shownState({ status }: RunView, { state }: Pick<ComponentView, "state">): ShownState {
  if (status === "running" || AT_REST.has(state)) return state;
  return status === "paused" ? "paused" : "stopped";
}

export function useShownState(id: string): ShownState | undefined {
  const pick = ({ view }: RunStore): ShownState | undefined => {
    const component = view.components.get(id);
    return component && shownState(view, component);
  };
  return pick(useRun(pick));
}

export function countShownStates(view: RunView): Map<ShownState, number> {
  const counts = new Map<ShownState, number>();
  for (const [state, count] of countStates(view)) {
    const shown = shownState(view, { state });
    counts.set(shown, (counts.get(shown) ?? 0) + count);
  }
  return counts;
}

/** As in the list of runs: a paused run has not ended, and events that follow the end don't move it. */
export function endOf({ status }: RunView, events: readonly RunEvent[]): string | undefined {
  if (status === "running" || status === "paused") return undefined;
  return events.findLast(({ type }) => ENDINGS.has(type))?.time;
}
