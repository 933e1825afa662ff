import {
  addSpending,
  type Charged,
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

/** Why a task is being retried, or has become a dead letter. */
export interface Fault {
  kind: TaskKind;
  component: string | undefined;
  error: string;
  isDead: boolean;
}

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
  /** How often its tests have failed or its review has rejected it. */
  setbacks: number;
  /** Present while one of its tasks has one. */
  fault?: Fault | undefined;
  /** What was looked up, written, run, diagnosed, reviewed and re-planned, oldest first. */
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
  endedAt?: string | undefined;
  /** The model that it asks for in place of the workers' own. */
  model?: string | undefined;
  /** The project that it is a change to; and the run whose result it starts from. */
  project?: string | undefined;
  earlier?: string | undefined;
  limits: RunLimits;
  spending: Spending;
  charged?: Charged | undefined;
  plan?: Plan;
  pause?: Pause | undefined;
  questions: Question[];
  /** Names those questions in an answer. */
  questionRound?: number | undefined;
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
  /** The faults that still stand, by task. */
  faults: Map<string, Fault>;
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
    faults: new Map(),
    warnings: [],
  };
}

function runPatch(view: RunView, event: RunEvent): Partial<RunView> {
  switch (event.type) {
    case "planmesh.run.started": {
      const { kind, text, limits, model, project, earlier } = event.data;
      return { kind, text, limits, model, project, earlier, startedAt: event.time };
    }
    case "planmesh.run.paused":
      return { status: "paused", pause: event.data };
    case "planmesh.run.resumed": {
      const { limits, model } = event.data;
      const cleared = { pause: undefined, failure: undefined, result: undefined, endedAt: undefined };
      return { ...cleared, status: "running", limits, model };
    }
    case "planmesh.run.succeeded":
      return { status: "succeeded", result: event.data.result, endedAt: event.time };
    case "planmesh.run.failed":
      return {
        status: "failed",
        pause: undefined,
        failure: event.data,
        result: event.data.result,
        endedAt: event.time,
      };
    case "planmesh.run.cancelled":
      return { status: "cancelled", pause: undefined, questions: [], proposal: undefined, endedAt: event.time };
    case "planmesh.run.accepted":
      return { accepted: true };
    case "planmesh.questions.asked":
      return { questions: event.data.questions, questionRound: event.data.round };
    case "planmesh.questions.answered":
      return { questions: [] };
    case "planmesh.plan.written":
      return { plan: event.data.plan };
    case "planmesh.plan.proposed":
      return { proposal: event.data };
    case "planmesh.plan.approved":
      return { proposal: undefined, approved: view.proposal };
    case "planmesh.call.settled":
      return { spending: addSpending(view.spending, event.data.spending), charged: event.data.charged };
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

/** A fault stands until its task gets a reply, ends or is issued again. */
function applyToFaults(view: RunView, { type, data }: RunEvent): void {
  if (!("task" in data)) return;
  const { task, kind, component } = data;
  if ("error" in data) view.faults.set(task, { kind, component, error: data.error, isDead: type.endsWith(".died") });
  else if (!view.faults.delete(task)) return;
  const known = view.components.get(component ?? "");
  const fault = [...view.faults.values()].findLast((it) => it.component === component);
  if (known) view.components.set(known.id, { ...known, fault });
}

function filesAfter({ files }: ComponentView, written: { files: Manifest; removed?: string[] | undefined }): Manifest {
  const all = Object.entries({ ...files, ...written.files });
  return Object.fromEntries(all.filter(([path]) => !written.removed?.includes(path)));
}

function componentPatch(known: ComponentView, event: RunEvent): Partial<ComponentView> {
  const told = (): Partial<ComponentView> => ({ story: [...known.story, event] });
  switch (event.type) {
    case "planmesh.component.moved":
      return { state: event.data.state, detail: event.data.detail };
    case "planmesh.component.accepted":
      return { state: "accepted", detail: "", evidence: event.data.evidence };
    case "planmesh.component.failed":
      return { ...told(), state: "failed", detail: event.data.account, files: event.data.files ?? known.files };
    case "planmesh.tests.ran":
      return { ...told(), setbacks: known.setbacks + Number(event.data.outcome !== "passed") };
    case "planmesh.code.reviewed":
      return { ...told(), setbacks: known.setbacks + Number(event.data.verdict !== "accept") };
    case "planmesh.call.settled":
      return { spending: addSpending(known.spending, event.data.spending) };
    case "planmesh.component.loaded":
    case "planmesh.code.written":
    case "planmesh.tests.written":
      return { ...told(), files: filesAfter(known, event.data) };
    case "planmesh.task.issued":
      return {};
    case "planmesh.task.finished":
      return event.data.lookUps ? told() : {};
    default:
      return told();
  }
}

function applyToComponent(view: RunView, id: string, event: RunEvent): void {
  const known = view.components.get(id);
  if (event.type === "planmesh.component.defined") {
    const fresh = { state: "waiting" as const, detail: "", files: {}, evidence: [], spending: NO_SPENDING, story: [] };
    view.components.set(id, { ...fresh, setbacks: 0, ...known, id, contract: event.data.contract });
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
  if (event.type === "planmesh.warning.raised") view.warnings.push(event.data.message);
  if (event.type === "planmesh.change.moved") view.queue.set(event.data.run, event.data);
  applyToTasks(view, event);
  applyToFaults(view, event);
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

export * from "./shown.ts";
