import { traceparentOf } from "@planmesh/bus";
import { DEFAULT_CONCURRENCY, ROLE_OF, SUBJECTS, Task } from "@planmesh/contracts";
import type { Draft } from "./draft.ts";
import { countIssued, noteFault, setTaskStatus } from "./schedule.ts";
import { LANES, type Lane, type Run } from "./state.ts";
import { inputOf } from "./task-inputs.ts";

/**
 * A run has only a window of tasks in the shared queues at a time. That is what keeps a large run from
 * starving a small one.
 */
const RUNNER_WINDOW = 16;
const INLINE_INPUT_CHARACTERS = 150_000;

export function concurrencyOf(run: Run): number {
  return run.limits.concurrency ?? DEFAULT_CONCURRENCY;
}

/** Publishes a task under a new attempt, which makes every earlier one stale. */
export function issue(draft: Draft, id: string): void {
  const record = draft.get("task", id);
  const { kind, component, round, attempt: earlier } = record;
  const { run, model } = draft.run;
  const attempt = earlier + 1;
  draft.patch("task", id, { attempt });
  setTaskStatus(draft, id, { status: "issued" });
  noteFault(draft, id, undefined);
  const whole = inputOf(draft, record);
  const text = JSON.stringify(whole);
  const input = text.length > INLINE_INPUT_CHARACTERS ? { kind: "stored", hash: draft.store(text) } : whole;
  const revision = draft.find("plan")?.plan.changes.length ?? 0;
  const task = Task.parse({ run, task: id, attempt, component, round, revision, model, input });
  const role = ROLE_OF[kind];
  draft.send(SUBJECTS.task(role, run), `planmesh.task.${kind}`, `${id}.${attempt}`, task, {
    traceparent: traceparentOf(draft.run),
  });
  draft.emit("task.issued", { task: id, kind, component, role, attempt });
}

function hasRoom(run: Run, lane: Lane): boolean {
  return lane === "running" ? run.issued.runner < RUNNER_WINDOW : run.issued.model < concurrencyOf(run);
}

/** Issues queued tasks as far as the run's windows allow, and gives the components that they are for. */
export function dispatch(draft: Draft): string[] {
  const started: string[] = [];
  if (draft.run.status !== "running" || draft.run.halt) return started;
  for (const lane of LANES) {
    while (hasRoom(draft.run, lane) && draft.run.queues[lane].head < draft.run.queues[lane].tail) {
      const { queues } = draft.run;
      const place = `${lane} ${queues[lane].head}`;
      const id = draft.get("queue", place);
      draft.set("queue", place, undefined);
      draft.patchRun({ queues: { ...queues, [lane]: { ...queues[lane], head: queues[lane].head + 1 } } });
      const task = draft.find("task", id);
      if (!task) continue;
      const { rounds } = draft.get("schedule", task.component);
      const round = (rounds[task.kind] ?? 0) + 1;
      draft.patch("schedule", task.component, { rounds: { ...rounds, [task.kind]: round } });
      draft.patch("task", id, { round });
      countIssued(draft, task.kind, 1);
      issue(draft, id);
      if (task.component !== undefined) started.push(task.component);
    }
  }
  return started;
}

export function reissue(draft: Draft, ...statuses: ("issued" | "parked" | "dead")[]): void {
  for (const id of draft.ids("task")) {
    if (statuses.some((status) => status === draft.get("task", id).status)) issue(draft, id);
  }
}
