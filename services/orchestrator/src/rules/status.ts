import { type ComponentState, type Pause, RunSummary } from "@planmesh/contracts";
import type { Draft } from "./draft.ts";
import type { Run } from "./state.ts";

export function hasEnded({ status }: Pick<Run, "status">): boolean {
  return status !== "running" && status !== "paused";
}

export function summaryOf(run: Run): RunSummary {
  return RunSummary.parse(run);
}

/** Keeps the run's tallies as a component appears, moves or goes. */
export function count(draft: Draft, from: ComponentState | undefined, to: ComponentState | undefined): void {
  const components = { ...draft.run.components };
  for (const [state, step] of [
    [from, -1],
    [to, 1],
  ] as const) {
    if (state) components.total += step;
    if (state === "accepted" || state === "failed" || state === "blocked") components[state] += step;
  }
  draft.patchRun({ components });
}

export function pause(draft: Draft, reason: Pause): void {
  draft.patchRun({ status: "paused", pause: reason, halt: undefined });
  draft.emit("run.paused", reason);
}

/** Issues nothing more, and pauses once the requests in flight have settled. */
export function halt(draft: Draft, reason: Pause): void {
  if (draft.run.status === "running" && !draft.run.halt) draft.patchRun({ halt: reason });
}

export function unpause(draft: Draft): void {
  const wasRunning = draft.run.status === "running";
  draft.patchRun({
    status: "running",
    pause: undefined,
    halt: undefined,
    endedAt: undefined,
    failure: undefined,
    result: undefined,
  });
  if (!wasRunning) draft.emit("run.resumed", { limits: draft.run.limits, model: draft.run.model });
}
