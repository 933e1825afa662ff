import { criticalPath, type RunView, type TaskView } from "@planmesh/client/view";
import { isRest, type RunEvent } from "@planmesh/contracts";

/** One task, in milliseconds of running time from the start of the run. */
export interface Span {
  task: TaskView;
  issuedMs: number;
  startedMs: number;
  endedMs: number;
  critical: boolean;
  /** Tasks of one component that overlap get a lane each. */
  lane: number;
}

export interface Track {
  /** Undefined for the tasks of the whole project. */
  component: string | undefined;
  spans: Span[];
  lanes: number;
}

export interface Schedule {
  tracks: Track[];
  spans: Span[];
  totalMs: number;
  pausedMs: number;
}

/** When the run stood still. An hour's wait for an answer would otherwise squeeze all the work into a sliver. */
function restsOf(events: readonly RunEvent[]): { from: number; to: number }[] {
  const rests: { from: number; to: number }[] = [];
  for (const event of events) {
    const last = rests.at(-1);
    const open = last?.to === Number.POSITIVE_INFINITY;
    if (open && event.type === "planmesh.run.resumed") last.to = Date.parse(event.time);
    else if (!open && isRest(event)) rests.push({ from: Date.parse(event.time), to: Number.POSITIVE_INFINITY });
  }
  return rests;
}

export function scheduleOf(view: RunView, events: readonly RunEvent[], now: number): Schedule {
  const rests = restsOf(events);
  const start = Date.parse(view.startedAt ?? "") || now;
  // A call that was in flight is settled after the end, and that wait is no pause.
  const end = Math.max(view.status === "running" ? now : 0, Date.parse(view.endedAt ?? view.updatedAt ?? "") || start);
  const pausedBy = (time: number): number =>
    rests.reduce((sum, { from, to }) => sum + Math.max(0, Math.min(to, time) - from), 0);
  const running = (time: number): number => time - start - pausedBy(time);
  const critical = new Set(criticalPath(view));
  const tracks = new Map<string | undefined, Track>([[undefined, { component: undefined, spans: [], lanes: 1 }]]);
  const spans: Span[] = [];
  for (const task of view.tasks.values()) {
    const track = tracks.get(task.component) ?? { component: task.component, spans: [], lanes: 1 };
    const issuedMs = running(Date.parse(task.issuedAt));
    const endedMs = running(task.finishedAt ? Date.parse(task.finishedAt) : end);
    // A worker's clock may differ from the orchestrator's.
    const startedMs = task.startedAt
      ? Math.min(endedMs, Math.max(issuedMs, running(Date.parse(task.startedAt))))
      : issuedMs;
    const taken = track.spans.filter((other) => other.endedMs > issuedMs).map((other) => other.lane);
    let lane = 0;
    while (taken.includes(lane)) lane++;
    const span = { task, issuedMs, startedMs, endedMs, critical: critical.has(task), lane };
    track.spans.push(span);
    track.lanes = Math.max(track.lanes, lane + 1);
    tracks.set(task.component, track);
    spans.push(span);
  }
  return { tracks: [...tracks.values()], spans, totalMs: Math.max(1, running(end)), pausedMs: pausedBy(end) };
}

/** How many tasks were in a worker's hands, at each moment when that changed. */
export function parallelism(spans: readonly Span[]): [ms: number, tasks: number][] {
  const changes = new Map<number, number>();
  for (const { startedMs, endedMs } of spans) {
    changes.set(startedMs, (changes.get(startedMs) ?? 0) + 1);
    changes.set(endedMs, (changes.get(endedMs) ?? 0) - 1);
  }
  let tasks = 0;
  return [...changes]
    .sort(([a], [b]) => a - b)
    .map(([ms, change]) => {
      tasks += change;
      return [ms, tasks];
    });
}
