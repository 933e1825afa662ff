import { LIMITS, type ReceivedOf, type ReplyOf, type TaskKind } from "@planmesh/contracts";
import type { Draft } from "./draft.ts";
import { closeTask, currentTask, type DoneBy, openTask, setTaskStatus } from "./schedule.ts";

/** The tasks that may have a command run. The others may only read documentation. */
const MAY_RUN: readonly TaskKind[] = ["code", "diagnose"];

/** Has the runner do a look-up for a model's task, once. The worker asks until the output is stored. */
export function lookUp(draft: Draft, { key, request, ...reference }: ReceivedOf<"lookUp">): ReplyOf<"lookUp"> {
  const task = currentTask(draft, reference);
  if (task?.status !== "issued") return { answer: "withdrawn" };
  const { lookUps = {} } = task;
  const known = lookUps[key];
  if (known?.output) return { answer: "stored", output: known.output };
  if (draft.run.halt || draft.run.status !== "running") {
    setTaskStatus(draft, reference.task, { status: "parked" });
    return { answer: "withdrawn" };
  }
  if (known) return { answer: "wait" };

  const isAllowed = request.verb === "docs" || MAY_RUN.includes(task.kind);
  if (!isAllowed || Object.keys(lookUps).length >= LIMITS.lookUpTurns * LIMITS.lookUpsPerTurn) {
    const output = draft.store(isAllowed ? "No more look-ups are allowed." : "Your role may run no command.");
    // A file is committed only beside a record.
    draft.patch("task", reference.task, {});
    return { answer: "stored", output };
  }
  const opened = openTask(draft, task.component, "look-up");
  draft.patch("task", opened, { askedBy: { task: reference.task, key, request } });
  draft.patch("task", reference.task, { lookUps: { ...lookUps, [key]: { task: opened } } });
  return { answer: "wait" };
}

export function onLookedUp(draft: Draft, id: string, output: string, by?: DoneBy): void {
  const { askedBy } = draft.get("task", id);
  closeTask(draft, id, by);
  if (!askedBy) return;
  const { lookUps } = draft.get("task", askedBy.task);
  draft.patch("task", askedBy.task, {
    lookUps: { ...lookUps, [askedBy.key]: { task: id, output: draft.store(output) } },
  });
}
