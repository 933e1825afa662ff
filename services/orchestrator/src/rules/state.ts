import type {
  Answered,
  Charged,
  Component,
  ComponentState,
  DeadLetter,
  Evidence,
  GraphEdit,
  Landing,
  Manifest,
  NamedStep,
  Overlay,
  Pause,
  Plan,
  PlantedFaults,
  Price,
  ProjectSettings,
  Refusal,
  Repository,
  RunnerLookUp,
  RunSummary,
  SplitResult,
  StepPlan,
  Submission,
  Suite,
  TaskKind,
} from "@planmesh/contracts";
import type { Inputs, Lock, Written } from "@planmesh/graph";
import type { Repairs } from "./ladder.ts";
import type { State } from "./lifecycle.ts";
import type { Entry, Membership, Project, Standing } from "./project-state.ts";

/** The version of these records in Redis. A change to them needs a new one, and a step in migrate.ts. */
export const STATE_VERSION = 2;

/** Model lanes, most urgent first, share the run's concurrency. The runner's lane has a window of its own. */
export const LANES = ["planning", "diagnosing", "writing", "reviewing", "running"] as const;
export type Lane = (typeof LANES)[number];

/** Small, since nearly every commit writes it. */
export interface Run extends RunSummary {
  /** The fingerprint of the submission, to tell a repeat from a clash of names. */
  submitted: string;
  /** The ids of the last commands, so that one that is sent twice is obeyed once. */
  commands: string[];
  yes: boolean;
  model?: string | undefined;
  /** The generation of the streams that its tasks were issued to. */
  generation: string;
  /** Why it is about to pause, once the requests in flight have settled. */
  halt?: Pause | undefined;
  tasksOpened: number;
  queues: Record<Lane, { head: number; tail: number }>;
  issued: { model: number; runner: number };
  /** The task that `fault` is of. */
  faultyTask?: string | undefined;
  charged: Charged;
  reserved: Charged & { permits: number };
  longestReplyTokens: number;
}

/** The open tasks of a component or of the project, by kind. `key` is the fingerprint of a task's inputs. */
export interface Schedule {
  open: Partial<Record<TaskKind, { task: string; key: string }>>;
  rounds: Partial<Record<TaskKind, number>>;
  /** The last reply that could not be committed, and how many in a row could not. */
  refusal?: (Refusal & { count: number }) | undefined;
}

/** The run's work as a whole. */
export interface Workflow {
  /**
   * `catching-up`: the project is built as it stands, before the change or regeneration that was asked for.
   * `changing`: a change is being planned. `editing`: its steps are being made.
   */
  phase: "planning" | "catching-up" | "changing" | "approving" | "editing" | "building";
  questionRounds: number;
  answers: Answered[];
  /** The parts of a change's plan that are yet to be begun. */
  edit?: GraphEdit | undefined;
  steps?: StepPlan | undefined;
  unmet?: string[] | undefined;
  repository?: Repository | undefined;
  /** The stored results of the untouched tree's tests and checks. */
  baseline?: string | undefined;
  /** Files of no component that this run has written, such as the manifest. */
  scaffold?: Overlay | undefined;
  /** What this run is doing to the project, for the commit message. */
  summary: string[];
  /** The fingerprint of the packages that were last installed. */
  prepared?: string | undefined;
  packageProblems?: string[] | undefined;
  packageChoices: number;
  strongerAvailable: boolean;
  /** The replies are those of an old recording, which has none for what newer checks would send back. */
  onlyWarns?: boolean | undefined;
  askedForExamples?: boolean | undefined;
  /** From the last run of the whole project. */
  screenshot?: string | undefined;
  unchecked?: string[] | undefined;
}

/** A change in steps. Each side's files are as its writers have left them so far. */
export interface Change {
  plan: Omit<StepPlan, "steps"> & { steps: NamedStep[] };
  code: Overlay;
  tests: Overlay;
  derived: Overlay;
  evidence?: Evidence | undefined;
  /** For a split. */
  parts?: SplitResult["parts"] | undefined;
  /** In a built project, what each written module imports. */
  imports?: Record<string, string[]> | undefined;
  /** And the names that it declares. */
  declares?: Record<string, string[]> | undefined;
  unmet: string[];
}

/** The project as the run found it. */
export interface Source {
  submission: Submission;
  files: Manifest;
  graphText?: string | undefined;
  /** That file in base64, where it is not `graphText` in UTF-8. */
  graphBytes?: string | undefined;
  /** The README of a project with a graph, in base64. */
  readmeBytes?: string | undefined;
  lock?: Lock | undefined;
  packages?: Pick<Plan, "packages" | "devPackages"> | undefined;
  /** A planmesh.yaml that has no graph, as `init` writes it. */
  settings?: ProjectSettings | undefined;
}

/** What a component has. Each key is the fingerprint of what a result holds for. */
export interface Work {
  /** How many splits lie above it. */
  depth: number;
  code?: Written | undefined;
  tests?: Written | undefined;
  /** The other draft of code that went back to its writer for its shape, until one of the two has been judged. */
  spare?: { files: Manifest; isShaped: boolean } | undefined;
  suite?: (Suite & { key: string }) | undefined;
  /** The suite that the run found, and what it was written from. */
  baseline?: { names: string[]; inputs: Inputs } | undefined;
  passedKey?: string | undefined;
  reviewedKey?: string | undefined;
  /** `key` is that of the code and tests that they were planted in. */
  faults?: (PlantedFaults & { key: string }) | undefined;
  /** What its reviewer misses of the user's request. */
  unmet?: string[] | undefined;
  /** What its last pass could not check here. The next build tests it again. */
  unchecked?: string[] | undefined;
  warnings: string[];
}

/** What has been tried on a component. */
export interface Attempts {
  repairs: Repairs;
  replans: number;
  unusableReviews: number;
  diagnoses: string[];
  /** The tests that failed, by the key of the files that they ran on. `areOld`: this run did not write them. */
  failedOn?: Record<string, { names: string[]; areOld: boolean }> | undefined;
  best?: (Pick<Work, "code" | "tests" | "suite"> & { passed: number }) | undefined;
}

/** What holds for a component together with all below it. Its users read nothing else of it. */
export interface Rollup {
  /** The fingerprint of all that code. */
  closure?: string | undefined;
  /** All have passed, and nothing about them is open but reviews. */
  sound: boolean;
  /** One has failed. */
  stopped: boolean;
}

/** What the events last said of a component. */
export interface Shown {
  state: ComponentState;
  detail: string;
}

export interface TaskRecord {
  kind: TaskKind;
  component?: string | undefined;
  status: "queued" | "issued" | "parked" | "dead";
  attempt: number;
  round: number;
  /** The hashes of the replies that were paid for, by call. */
  replies: Record<number, string>;
  permit?: string | undefined;
  letter?: DeadLetter | undefined;
  /** What it has had the runner look up, by key, and the hash of each output. */
  lookUps?: Record<string, { task: string; output?: string }> | undefined;
  /** For a look-up. */
  askedBy?: { task: string; key: string; request: RunnerLookUp } | undefined;
}

export interface Permit {
  task: string;
  kind: TaskKind;
  component?: string | undefined;
  call: number;
  model: string;
  price?: Price | undefined;
  inputTokensAtMost: number;
  outputTokens: number;
  expiresAt: number;
  /** It expired and was charged in full. It is kept in case its worker was only slow. */
  lapsed: boolean;
}

/** A run's records by table. The first six tables hold one record each. */
export interface Records {
  run: Run;
  workflow: Workflow;
  source: Source;
  change: Change;
  plan: { plan: Plan; hash: string };
  /** The files that no component owns. */
  shared: { files: Manifest; environment: string };
  contract: Component;
  /** The components that depend directly on this one. */
  users: string[];
  state: State;
  work: Work;
  attempts: Attempts;
  rollup: Rollup;
  shown: Shown;
  /** By component, and under "" for the project. */
  schedule: Schedule;
  /** The component that owns a file or a child. */
  claim: string;
  task: TaskRecord;
  queue: string;
  permit: Permit;
  /** One each, in a change to a project. */
  membership: Membership;
  standing: Standing;
  /** In a project: one; by run; and by number. */
  project: Project;
  entry: Entry;
  landing: Landing;
}

export type Table = keyof Records;

/** Records by table and id. In a set of changes, `undefined` removes one. */
export type Tables = Map<Table, Map<string, unknown>>;
