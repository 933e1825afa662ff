import { isDeepStrictEqual } from "node:util";
import type { Manifest, RunEvent } from "@planmesh/client";

export interface Asked {
  task: string;
  component: string | undefined;
  atMs: number;
}

export function fileFaults(files: Manifest, undisturbed: Manifest): string[] {
  return Object.keys({ ...files, ...undisturbed })
    .filter((path) => files[path] !== undisturbed[path])
    .map((path) => `${path} differs from the undisturbed build's`);
}

/** `followed` is what the client gave, `history` what Redis holds in the end, `heard` what a plain subscriber got. */
export function eventFaults(followed: RunEvent[], history: RunEvent[], heard: RunEvent[]): string[] {
  const isInHistory = (event: RunEvent): boolean => isDeepStrictEqual(event, history[event.sequence - 1]);
  const count = (type: string): number => history.filter((event) => event.type === `planmesh.${type}`).length;
  return [
    ![followed, history].every((list) => list.every(({ sequence }, index) => sequence === index + 1)) && "a gap",
    ![...followed, ...heard].every(isInHistory) && "an event that the history does not hold",
    (count("run.started") !== 1 || count("run.succeeded") !== 1) && "a repeated start or end",
  ].flatMap((fault) => (fault ? [`its events have ${fault}`] : []));
}

/**
 * Requests that reached the model after their task's reply was settled. The script needs one reply for each task.
 * `excused` ones may have been sent under a permit from before the settlement, by a worker whose twin had lost its
 * own permit: there is at most one for each permit that lapsed.
 */
export function lateRequests(history: RunEvent[], requests: Asked[]): { excused: number; faults: string[] } {
  const excuses = new Map<string, number>();
  const faults: string[] = [];
  let excused = 0;
  for (const { task: kind, component, atMs } of requests) {
    const before = history.filter(
      ({ time, data }) => Date.parse(time) < atMs && data.kind === kind && data.component === component,
    );
    const task = before.findLast(({ type }) => type === "planmesh.task.issued")?.data.task;
    const settlements = before.filter(({ type }) => type === "planmesh.call.settled");
    if (!settlements.some(({ data }) => data.task === task && !data.spending.estimated)) continue;
    const key = `${kind} ${component ?? "for the project"}`;
    excuses.set(key, (excuses.get(key) ?? 0) + 1);
    const lapses = settlements.filter(({ data }) => data.spending.estimated).length;
    if ((excuses.get(key) ?? 0) <= lapses) excused += 1;
    else faults.push(`the settled reply to ${key} was asked for again`);
  }
  return { excused, faults };
}
