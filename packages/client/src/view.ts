import {
  addSpending,
  type Component,
  type ComponentState,
  type EventData,
  type Manifest,
  NO_SPENDING,
  type Pause,
  type Plan,
  type Proposal,
  type Question,
  type QueueEntry,
  type RunEvent,
  type RunKind,
  type RunLimits,
  type RunResult,
  type RunStatus,
  type Spending,
  type TaskKind,
} from "@planmesh/contracts";

export interface ComponentView {
  id: string;
  contract: Component;
  state: ComponentState;
  detail: string;
  /** Its code and tests as they stand. */
  files: Manifest;
  /** Once accepted: the tests that pass, and that failed against the hollow module. */
  evidence: string[];
  spending: Spending;
  /** What was written, run, diagnosed, reviewed and re-planned, oldest first. */
  story: RunEvent[];
}

export interface TaskView {
  id: string;
  kind: TaskKind;
  component: string | undefined;
  issuedAt: string;
  /** When a worker took it; known once it has finished. */
  startedAt?: string | undefined;
  finishedAt?: string;
  /** The task whose result led to this one. Followed back from the last task, these are the critical path. */
  after: string | undefined;
  /** The last fault, while it is retried or dead. */
  error?: string | undefined;
}

/** A run as its events tell it. The terminal, the dashboard and `status` all draw this. */
export interface RunView {
  run: string;
  sequence: number;
  kind: RunKind;
  text: string;
  status: RunStatus;
  startedAt?: string;
  updatedAt?: string;
  limits: RunLimits;
  spending: Spending;
  plan?: Plan;
  pause?: Pause | undefined;
  questions: Question[];
  proposal?: Proposal | undefined;
  /** The plan of a change, once it is approved. */
  approved?: Proposal | undefined;
  failure?: EventData<"run.failed"> | undefined;
  result?: RunResult | undefined;
  accepted: boolean;
  components: Map<string, ComponentView>;
  /** A project's changes, by run, oldest first. */
  queue: Map<string, QueueEntry>;
  tasks: Map<string, TaskView>;
  lastFinishedTask?: string;
  warnings: string[];
}

export function emptyView(run: string): RunView {
  return {
    run,
    sequence: 0,
    kind: "build",
    text: "",
    status: "running",
    limits: {},
    spending: NO_SPENDING,
    questions: [],
    accepted: false,
    components: new Map(),
    queue: new Map(),
    tasks: new Map(),
    warnings: [],
  };
}

function runPatch(view: RunView, event: RunEvent): Partial<RunView> {
  switch (event.type) {
    case "planmesh.run.started":
      return { kind: event.data.kind, text: event.data.text, limits: event.data.limits, startedAt: event.time };
    case "planmesh.run.paused":
      return { status: "paused", pause: event.data };
    case "planmesh.run.resumed":
      return { status: "running", pause: undefined, failure: undefined, result: undefined, limits: event.data.limits };
    case "planmesh.run.succeeded":
      return { status: "succeeded", result: event.data.result };
    case "planmesh.run.failed":
      return { status: "failed", pause: undefined, failure: event.data, result: event.data.result };
    case "planmesh.run.cancelled":
      return { status: "cancelled", pause: undefined, questions: [], proposal: undefined };
    case "planmesh.run.accepted":
      return { accepted: true };
    case "planmesh.questions.asked":
      return { questions: event.data.questions };
    case "planmesh.questions.answered":
      return { questions: [] };
    case "planmesh.plan.written":
      return { plan: event.data.plan };
    case "planmesh.plan.proposed":
      return { proposal: event.data };
    case "planmesh.plan.approved":
      return { proposal: undefined, approved: view.proposal };
    default:
      return {};
  }
}

function applyToTasks(view: RunView, event: RunEvent): void {
  if (!("task" in event.data)) return;
  const task = view.tasks.get(event.data.task);
  if (event.type === "planmesh.task.issued" && !task) {
    const { task: id, kind, component } = event.data;
    view.tasks.set(id, { id, kind, component, issuedAt: event.time, after: view.lastFinishedTask });
  } else if (task && event.type === "planmesh.task.finished") {
    Object.assign(task, { startedAt: event.data.startedAt, finishedAt: event.time, error: undefined });
    if (event.data.worker) view.lastFinishedTask = task.id;
  } else if (task && (event.type === "planmesh.task.retried" || event.type === "planmesh.task.died")) {
    task.error = event.data.error;
  }
}

function componentPatch(known: ComponentView, event: RunEvent): Partial<ComponentView> {
  const told = (): Partial<ComponentView> => ({ story: [...known.story, event] });
  switch (event.type) {
    case "planmesh.component.moved":
      return { state: event.data.state, detail: event.data.detail };
    case "planmesh.component.accepted":
      return { state: "accepted", detail: "", evidence: event.data.evidence };
    case "planmesh.component.failed":
      return { ...told(), state: "failed", detail: event.data.account };
    case "planmesh.call.settled":
      return { spending: addSpending(known.spending, event.data.spending) };
    case "planmesh.component.loaded":
    case "planmesh.code.written":
    case "planmesh.tests.written":
      return { ...told(), files: { ...known.files, ...event.data.files } };
    case "planmesh.task.issued":
    case "planmesh.task.finished":
      return {};
    default:
      return told();
  }
}

function applyToComponent(view: RunView, id: string, event: RunEvent): void {
  const known = view.components.get(id);
  if (event.type === "planmesh.component.defined") {
    const fresh = { state: "waiting" as const, detail: "", files: {}, evidence: [], spending: NO_SPENDING, story: [] };
    view.components.set(id, { ...fresh, ...known, id, contract: event.data.contract });
  } else if (event.type === "planmesh.component.removed") {
    view.components.delete(id);
  } else if (known) {
    view.components.set(id, { ...known, ...componentPatch(known, event) });
  }
}

/**
 * Changes `view` in place, in time that does not grow with the graph. A changed component gets a new object,
 * so a display can compare by identity. An event that was applied before changes nothing.
 */
export function applyEvent(view: RunView, event: RunEvent): RunView {
  if (event.sequence <= view.sequence) return view;
  Object.assign(view, runPatch(view, event), { sequence: event.sequence });
  if (event.type !== "planmesh.run.accepted") view.updatedAt = event.time;
  if (event.type === "planmesh.call.settled") view.spending = addSpending(view.spending, event.data.spending);
  if (event.type === "planmesh.warning.raised") view.warnings.push(event.data.message);
  if (event.type === "planmesh.change.moved") view.queue.set(event.data.run, event.data);
  applyToTasks(view, event);
  if ("component" in event.data && event.data.component) applyToComponent(view, event.data.component, event);
  return view;
}

export function countStates(view: RunView): Map<ComponentState, number> {
  const counts = new Map<ComponentState, number>();
  for (const { state } of view.components.values()) counts.set(state, (counts.get(state) ?? 0) + 1);
  return counts;
}

/** The chain of tasks, first to last, in which each was started by the result of the one before. */
export function criticalPath(view: RunView): TaskView[] {
  const path: TaskView[] = [];
  for (let task = view.tasks.get(view.lastFinishedTask ?? ""); task; task = view.tasks.get(task.after ?? "")) {
    path.unshift(task);
  }
  return path;
}

export type ShownState = ComponentState | "paused" | "stopped";

const IDLE = new Set<ComponentState>(["waiting", "accepted", "failed", "blocked"]);

/** A component keeps its last state when its run stops, though nobody is working on it. */
export function shownState({ status }: RunView, { state }: Pick<ComponentView, "state">): ShownState {
  if (status === "running" || IDLE.has(state)) return state;
  return status === "paused" ? "paused" : "stopped";
}

export function countShownStates(view: RunView): Map<ShownState, number> {
  const counts = new Map<ShownState, number>();
  for (const [state, count] of countStates(view)) {
    const shown = shownState(view, { state });
    counts.set(shown, (counts.get(shown) ?? 0) + count);
  }
  return counts;
}
