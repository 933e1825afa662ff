import { type Tracing, traceparentOf } from "@planmesh/bus";
import type { Run, Tables } from "../rules/state.ts";
import { hasEnded } from "../rules/status.ts";

/** Records a run's own span, of which its tasks' are children, with the commit that ends it. */
export function traceEnd(tracing: Tracing, before: Run | undefined, changes: Tables): void {
  const run = changes.get("run")?.get("") as Run | undefined;
  if (!run || !hasEnded(run) || (before && hasEnded(before))) return;
  const attributes = {
    "planmesh.run": run.run,
    "planmesh.project": run.project,
    "planmesh.status": run.status,
    "planmesh.calls": run.spending.calls,
    "planmesh.cost_usd": run.spending.costUsd ?? undefined,
  };
  tracing
    .root(traceparentOf(run), `run ${run.kind}`, run.startedAt)
    .end(attributes, run.status === "failed" ? "failed" : undefined);
}
