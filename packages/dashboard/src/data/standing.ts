import type { ComponentView, RunView } from "@planmesh/client/view";
import type { ComponentState, RunEvent } from "@planmesh/contracts";

export type ShownState = ComponentState | "paused" | "stopped";

const AT_REST = new Set<ComponentState>(["waiting", "accepted", "failed", "blocked"]);
const ENDINGS = new Set<RunEvent["type"]>(["planmesh.run.succeeded", "planmesh.run.failed", "planmesh.run.cancelled"]);

/** A component keeps its last state when its run stops, though nobody is working on it. */
export function shownState({ status }: RunView, { state }: ComponentView): ShownState {
  if (status === "running" || AT_REST.has(state)) return state;
  return status === "paused" ? "paused" : "stopped";
}

export function shownStateOf(view: RunView, id: string): ShownState | undefined {
  const component = view.components.get(id);
  return component && shownState(view, component);
}

export function countShownStates(view: RunView): Map<ShownState, number> {
  const counts = new Map<ShownState, number>();
  for (const component of view.components.values()) {
    const state = shownState(view, component);
    counts.set(state, (counts.get(state) ?? 0) + 1);
  }
  return counts;
}

/** As in the list of runs: a paused run has not ended, and events that follow the end don't move it. */
export function endOf({ status }: RunView, events: readonly RunEvent[]): string | undefined {
  if (status === "running" || status === "paused") return undefined;
  return events.findLast(({ type }) => ENDINGS.has(type))?.time;
}
