import { z } from "zod";
import {
  ChangeTask,
  CodeTask,
  DecomposeTask,
  DiagnoseTask,
  MODEL_RESULTS,
  PackagesTask,
  PlanTask,
  ReplanTask,
  ReviewTask,
  TestsTask,
} from "./model-tasks.ts";
import { Hash, Id, RunId, type WorkerRole } from "./names.ts";
import {
  BaselineResult,
  BaselineTask,
  IntegrateResult,
  IntegrateTask,
  LookUpResult,
  LookUpTask,
  ProveResult,
  ProveTask,
  SurveyResult,
  SurveyTask,
} from "./repository-tasks.ts";
import {
  DocsResult,
  DocsTask,
  FinalResult,
  FinalTask,
  PrepareResult,
  PrepareTask,
  VerifyResult,
  VerifyTask,
} from "./runner-tasks.ts";
import { SplitResult, SplitTask } from "./shape.ts";

export const TaskInput = z.discriminatedUnion("kind", [
  PlanTask,
  PackagesTask,
  ReplanTask,
  ChangeTask,
  DecomposeTask,
  SplitTask,
  CodeTask,
  TestsTask,
  DiagnoseTask,
  ReviewTask,
  PrepareTask,
  DocsTask,
  VerifyTask,
  FinalTask,
  SurveyTask,
  BaselineTask,
  ProveTask,
  IntegrateTask,
  LookUpTask,
]);
export type TaskInput = z.infer<typeof TaskInput>;
export type TaskKind = TaskInput["kind"];

export const ROLE_OF = {
  plan: "planner",
  packages: "planner",
  replan: "planner",
  change: "planner",
  decompose: "graph-builder",
  split: "graph-builder",
  code: "coder",
  tests: "coder",
  diagnose: "debugger",
  review: "reviewer",
  prepare: "runner",
  docs: "runner",
  verify: "runner",
  final: "runner",
  survey: "runner",
  baseline: "runner",
  prove: "runner",
  integrate: "runner",
  "look-up": "runner",
} as const satisfies Record<TaskKind, WorkerRole>;

export const TaskKind = z.enum(Object.keys(ROLE_OF) as [TaskKind, ...TaskKind[]]);

export type InputFor<Role extends WorkerRole> = {
  [Kind in TaskKind]: (typeof ROLE_OF)[Kind] extends Role ? Extract<TaskInput, { kind: Kind }> : never;
}[TaskKind];

/** Names one issue of a task. Whatever names an earlier `attempt` is stale and changes nothing. */
export const TaskReference = z.object({ run: RunId, task: Id, attempt: z.number().int().positive() });
export type TaskReference = z.infer<typeof TaskReference>;

export const Task = TaskReference.extend({
  component: Id.optional(),
  /** Counts this kind of task for this component, from 1. */
  round: z.number().int().positive(),
  /** How many changes the project has had. */
  revision: z.number().int().nonnegative(),
  model: z.string().optional(),
  /** An input too large for a message travels as a stored file. */
  input: z.union([TaskInput, z.object({ kind: z.literal("stored"), hash: Hash })]),
});
export type Task = z.infer<typeof Task>;

export const TaskResult = z.discriminatedUnion("kind", [
  ...MODEL_RESULTS,
  SplitResult,
  PrepareResult,
  DocsResult,
  VerifyResult,
  FinalResult,
  SurveyResult,
  BaselineResult,
  ProveResult,
  IntegrateResult,
  LookUpResult,
  z.object({ kind: z.literal("unusable"), reason: z.string() }),
]);
export type TaskResult = z.infer<typeof TaskResult>;

/** What a model looked up before it answered, with an excerpt of what it found. */
export const LookedUp = z.object({ verb: z.string(), argument: z.string(), found: z.string() });
export type LookedUp = z.infer<typeof LookedUp>;

export const TaskReport = z.discriminatedUnion("status", [
  TaskReference.extend({
    status: z.literal("finished"),
    result: TaskResult,
    warnings: z.array(z.string()),
    lookUps: z.array(LookedUp).optional(),
    /** Its replies came from a recording that is older than some of the checks. */
    fromOldRecording: z.boolean().optional(),
    worker: z.string(),
    startedAt: z.iso.datetime(),
  }),
  TaskReference.extend({ status: z.literal("retrying"), error: z.string(), delivery: z.number(), delayMs: z.number() }),
  TaskReference.extend({ status: z.literal("halted"), error: z.string() }),
]);
export type TaskReport = z.infer<typeof TaskReport>;

export const DeadLetter = z.object({
  id: z.string(),
  subject: z.string(),
  /** The original message, cut if it is too large to travel inside another. */
  message: z.string(),
  error: z.string(),
  deliveries: z.number().int(),
  time: z.iso.datetime(),
  /** Present when the message was a valid task. */
  task: TaskReference.optional(),
  /** What that task was, in a list of letters. */
  kind: TaskKind.optional(),
  component: Id.optional(),
});
export type DeadLetter = z.infer<typeof DeadLetter>;

export const Presence = z.object({ worker: z.string(), role: z.string(), slots: z.number(), busy: z.number() });
export type Presence = z.infer<typeof Presence>;
