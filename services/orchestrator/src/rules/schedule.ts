import { type LookedUp, ROLE_OF, type TaskKind, type TaskReference } from "@planmesh/contracts";
import type { Draft } from "./draft.ts";
import type { Lane, TaskRecord } from "./state.ts";

/** The tasks that should be open, each with the fingerprint of its inputs. */
export type Wanted = Partial<Record<TaskKind, string>>;

/** A component's id, or undefined for the project as a whole. */
export type TaskOwner = string | undefined;

/** Who did a task, and how. */
export interface DoneBy {
  worker: string;
  startedAt: string;
  lookUps?: LookedUp[] | undefined;
}

const FAULT_CHARACTERS = 2_000;

const LANE_OF = {
  planner: "planning",
  "graph-builder": "planning",
  debugger: "diagnosing",
  coder: "writing",
  reviewer: "reviewing",
  runner: "running",
} as const satisfies Record<string, Lane>;

/** The task, unless the reference is stale. */
export function currentTask(draft: Draft, { task, attempt }: TaskReference): TaskRecord | undefined {
  const record = draft.find("task", task);
  return record?.attempt === attempt ? record : undefined;
}

export function countIssued(draft: Draft, kind: TaskKind, step: 1 | -1): void {
  const window = ROLE_OF[kind] === "runner" ? "runner" : "model";
  draft.patchRun({ issued: { ...draft.run.issued, [window]: draft.run.issued[window] + step } });
}

export function setTaskStatus(draft: Draft, id: string, fields: Pick<TaskRecord, "status" | "letter">): void {
  const change = Number(fields.status === "dead") - Number(draft.get("task", id).status === "dead");
  draft.patch("task", id, { letter: undefined, ...fields });
  if (change !== 0) draft.patchRun({ deadLetters: draft.run.deadLetters + change });
}

/** Keeps a task's fault in the run's summary, until that task ends or is issued again. */
export function noteFault(draft: Draft, id: string, error: string | undefined): void {
  if (error !== undefined) draft.patchRun({ fault: error.slice(0, FAULT_CHARACTERS), faultyTask: id });
  else if (draft.run.faultyTask === id) draft.patchRun({ fault: undefined, faultyTask: undefined });
}

export function openTask(draft: Draft, component: TaskOwner, kind: TaskKind): string {
  const { tasksOpened, queues } = draft.run;
  const id = `t${tasksOpened + 1}`;
  const lane = LANE_OF[ROLE_OF[kind]];
  draft.set("task", id, { kind, component, status: "queued", attempt: 0, round: 0, replies: {} });
  draft.set("queue", `${lane} ${queues[lane].tail}`, id);
  draft.patchRun({
    tasksOpened: tasksOpened + 1,
    queues: { ...queues, [lane]: { ...queues[lane], tail: queues[lane].tail + 1 } },
  });
  return id;
}

/** Forgets a task, so that whatever names it later is stale. Gives the fingerprint of its inputs. */
export function closeTask(draft: Draft, id: string, by?: DoneBy): string {
  const { kind, component, status, lookUps = {} } = draft.get("task", id);
  for (const { task } of Object.values(lookUps)) if (draft.find("task", task)) closeTask(draft, task);
  if (status !== "queued") {
    countIssued(draft, kind, -1);
    draft.emit("task.finished", { task: id, kind, component, used: by !== undefined, ...by });
  }
  if (status === "dead") draft.patchRun({ deadLetters: draft.run.deadLetters - 1 });
  noteFault(draft, id, undefined);
  draft.set("task", id, undefined);
  const { [kind]: closed, ...open } = draft.get("schedule", component).open;
  draft.patch("schedule", component, { open });
  return closed?.key ?? "";
}

/** Opens what is wanted, and withdraws what is not or whose inputs have changed. */
export function setOpenTasks(draft: Draft, owner: TaskOwner, wanted: Wanted): void {
  for (const [kind, { task, key }] of Object.entries(draft.get("schedule", owner).open)) {
    if (key !== wanted[kind as TaskKind]) closeTask(draft, task);
  }
  for (const [kind, key] of Object.entries(wanted)) {
    const { open } = draft.get("schedule", owner);
    if (kind in open) continue;
    const task = openTask(draft, owner, kind as TaskKind);
    draft.patch("schedule", owner, { open: { ...open, [kind]: { task, key } } });
  }
}
