import type {
  Answered,
  Component,
  ComponentState,
  DeadLetter,
  GraphEdit,
  Manifest,
  Pause,
  Plan,
  Price,
  Refusal,
  ReplanTask,
  RunSummary,
  Submission,
  Suite,
  TaskKind,
} from "@planmesh/contracts";
import type { Inputs, Lock, Side, Written } from "@planmesh/graph";

/** The version of these records in Redis. A change to them needs a new one, and a migration on load. */
export const STATE_VERSION = 1;

/** Model lanes, most urgent first, share the run's concurrency. The runner's lane has a window of its own. */
export const LANES = ["planning", "diagnosing", "writing", "reviewing", "running"] as const;
export type Lane = (typeof LANES)[number];

export interface Amount {
  tokens: number;
  costUsd: number;
}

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
  /** Against the budget: usage as reported, and the most it could be where it is unknown. */
  charged: Amount;
  reserved: Amount & { permits: number };
  longestReplyTokens: number;
}

/** The open tasks of a component or of the project, by kind. `key` is the fingerprint of a task's inputs. */
export interface Jobs {
  jobs: Partial<Record<TaskKind, { task: string; key: string }>>;
  rounds: Partial<Record<TaskKind, number>>;
  /** The last reply that could not be committed, and how many in a row could not. */
  refusal?: (Refusal & { count: number }) | undefined;
}

/** The run's work as a whole. */
export interface Steering extends Jobs {
  phase: "planning" | "changing" | "approving" | "building";
  questionRounds: number;
  answers: Answered[];
  edit?: GraphEdit | undefined;
  /** What this run is doing to the project, for the commit message. */
  summary: string[];
  /** The fingerprint of the packages that were last installed. */
  prepared?: string | undefined;
  packageProblems?: string[] | undefined;
  packageChoices: number;
  strongerAvailable: boolean;
}

/** The project as the run found it. */
export interface Source {
  submission: Submission;
  files: Manifest;
  graphText?: string | undefined;
  lock?: Lock | undefined;
}

/** Where a component stands on the ladder of strategies. Testing again resets none of it. */
export interface Repairs {
  rung: number;
  triesOnRung: number;
  total: number;
  /** Fingerprints of the failures and files that a repair was already tried on. */
  seen: string[];
}

export interface Fix {
  reasons: string[];
  failure: string;
  docs: string;
  fresh: boolean;
  stronger: boolean;
}

/** A failed test run that waits for its diagnosis. */
export interface Failure {
  key: string;
  account: string;
  docs: string;
  failedFiles: string[];
  /** Takes effect when the diagnosis is acted on. */
  repairs: Repairs;
}

/** A claim that accepted code breaks its contract. It needs a failing test before the code is touched. */
export interface Accusation {
  by: "user" | "dependents";
  reports: string[];
  keep: string[];
}

export interface Progress extends Jobs {
  state: ComponentState;
  detail: string;
  depth: number;
  split: boolean;
  code?: Written | undefined;
  tests?: Written | undefined;
  suite?: (Suite & { key: string }) | undefined;
  /** The suite that the run found, and what it was written from. */
  baseline?: { names: string[]; inputs: Inputs } | undefined;
  /** The fingerprint of its code and of all the code below it. */
  closure?: string | undefined;
  /** It has passed, nothing about it is open, and the same holds for all below it. */
  sound: boolean;
  /** It has failed, or something below it has. */
  stopped: boolean;
  passedKey?: string | undefined;
  reviewedKey?: string | undefined;
  warnings: string[];
  docs?: { key: string; text: string } | undefined;
  failure?: Failure | undefined;
  fixes: Partial<Record<Side, Fix | undefined>>;
  accusation?: Accusation | undefined;
  replan?: Pick<ReplanTask, "cause" | "findings"> | undefined;
  repairs: Repairs;
  replans: number;
  unusableReviews: number;
  diagnoses: string[];
  best?: (Pick<Progress, "code" | "tests" | "suite"> & { passed: number }) | undefined;
  failed?: string | undefined;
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

/** A run's records by table. The first five tables hold one record each. */
export interface Records {
  run: Run;
  steering: Steering;
  source: Source;
  plan: { plan: Plan; hash: string };
  /** The files that no component owns. */
  shared: { files: Manifest; environment: string };
  contract: Component;
  /** The components that depend directly on this one. */
  users: string[];
  progress: Progress;
  /** The component that owns a file or a child. */
  claim: string;
  task: TaskRecord;
  queue: string;
  permit: Permit;
}

export type Table = keyof Records;

/** Records by table and id. In a set of changes, `undefined` removes one. */
export type Tables = Map<Table, Map<string, unknown>>;
