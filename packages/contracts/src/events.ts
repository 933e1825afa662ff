import { z } from "zod";
import { Envelope } from "./envelope.ts";
import { Component, Plan } from "./graph.ts";
import { Answered, Diagnosis, Question, Review } from "./model-replies.ts";
import { Hash, Id, Manifest, RunId, WorkerRole } from "./names.ts";
import { QueueEntry } from "./projects.ts";
import { VerifyResult } from "./runner-tasks.ts";
import { Pause, Proposal, RunKind, RunLimits, RunResult } from "./runs.ts";
import { LookedUp, TaskKind } from "./tasks.ts";
import { Charged, Spending } from "./usage.ts";

export const ComponentState = z.enum([
  "waiting",
  "planning",
  "writing",
  "testing",
  "diagnosing",
  "repairing",
  "reviewing",
  "accepted",
  "failed",
  "blocked",
]);
export type ComponentState = z.infer<typeof ComponentState>;

export const Strategy = z.enum(["repair", "fresh", "stronger", "replan"]);
export type Strategy = z.infer<typeof Strategy>;

const component = Id;
const written = z.object({
  component,
  round: z.number(),
  files: Manifest,
  removed: z.array(z.string()).optional(),
  diff: z.string(),
});
/** The model that the run asks for in place of the workers' own. */
const model = z.string().optional();
const ofTask = { task: Id, kind: TaskKind, component: Id.optional() };

/** The data of each progress event, by type. */
export const EVENTS = {
  "run.started": z.object({
    submission: z.string(),
    kind: RunKind,
    text: z.string(),
    limits: RunLimits,
    model,
    project: RunId.optional(),
    /** The run whose result it starts from. */
    earlier: RunId.optional(),
  }),
  "run.paused": Pause,
  "run.resumed": z.object({ limits: RunLimits, model }),
  "run.succeeded": z.object({ result: RunResult, spending: Spending }),
  "run.failed": z.object({
    reason: z.string(),
    /** `input`: the fault is in what the user gave, such as a package that does not exist. */
    cause: z.enum(["build", "input"]),
    result: RunResult.optional(),
    spending: Spending,
  }),
  "run.cancelled": z.object({}),
  "run.accepted": z.object({ note: z.string().optional() }),
  "questions.asked": z.object({ questions: z.array(Question), round: z.number().int().optional() }),
  "questions.answered": z.object({ answers: z.array(Answered) }),
  "plan.written": z.object({ plan: Plan }),
  "plan.proposed": Proposal,
  "plan.approved": z.object({}),
  "plan.refused": z.object({ ...ofTask, reasons: z.array(z.string()) }),
  "component.defined": z.object({ component, contract: Component }),
  "component.removed": z.object({ component }),
  /** A component that the project already had, with its files. */
  "component.loaded": z.object({ component, files: Manifest, reasons: z.array(z.string()) }),
  "component.moved": z.object({ component, state: ComponentState, detail: z.string() }),
  "component.accepted": z.object({ component, evidence: z.array(z.string()) }),
  /** `files` are those of the attempt that is kept. */
  "component.failed": z.object({ component, account: z.string(), files: Manifest.optional() }),
  "component.replanned": z.object({ component, summary: z.string() }),
  "code.written": written,
  "tests.written": written,
  "tests.ran": VerifyResult.pick({ outcome: true, tests: true, account: true, warnings: true, faults: true }).extend({
    component,
  }),
  "failure.diagnosed": z.object({ component, diagnosis: Diagnosis }),
  "strategy.changed": z.object({ component, strategy: Strategy, why: z.string() }),
  "code.reviewed": Review.extend({ component }),
  "baseline.ran": z.object({ passed: z.number(), failed: z.number() }),
  "suite.ran": z.object({ passed: z.boolean(), testsPassed: z.number(), account: z.string() }),
  /** Of a project. A push has no `landed`. */
  "head.moved": z.object({ files: Hash, landed: z.array(RunId) }),
  "change.moved": QueueEntry,
  "batch.tested": z.object({ runs: z.array(RunId), passed: z.boolean(), account: z.string() }),
  /** Of a change, which goes on from its project's newest head. */
  "change.returned": z.object({ reason: z.string() }),
  "task.issued": z.object({ ...ofTask, role: WorkerRole, attempt: z.number() }),
  /** `used` is false when its inputs changed meanwhile, and for a task that was withdrawn. */
  "task.finished": z.object({
    ...ofTask,
    used: z.boolean(),
    worker: z.string().optional(),
    startedAt: z.string().optional(),
    lookUps: z.array(LookedUp).optional(),
  }),
  "task.retried": z.object({ ...ofTask, error: z.string(), delivery: z.number(), delayMs: z.number() }),
  "task.died": z.object({ ...ofTask, letter: z.string(), error: z.string() }),
  /** `charged` is the total of the run so far. */
  "call.settled": z.object({ ...ofTask, spending: Spending, charged: Charged.optional() }),
  "warning.raised": z.object({ component: Id.optional(), message: z.string() }),
} as const;

export type EventType = keyof typeof EVENTS;
export type EventData<Type extends EventType> = z.infer<(typeof EVENTS)[Type]>;

const EventEnvelope = Envelope.extend({
  time: z.string(),
  correlationid: RunId,
  /** Counts a run's events from 1, with no gap. */
  sequence: z.number().int().positive(),
});

export type RunEvent = {
  [Type in EventType]: Omit<z.infer<typeof EventEnvelope>, "type" | "data"> & {
    type: `planmesh.${Type}`;
    data: EventData<Type>;
  };
}[EventType];

const variants = Object.entries(EVENTS).map(([type, data]) =>
  EventEnvelope.extend({ type: z.literal(`planmesh.${type}`), data }),
);
type Variant = (typeof variants)[number];

const anyVariant: z.ZodType = z.discriminatedUnion("type", variants as [Variant, ...Variant[]]);

export const RunEvent = anyVariant as z.ZodType<RunEvent>;

/** Whether the run does nothing more after this event unless a person acts. */
export function isRest(event: RunEvent): boolean {
  return ["run.succeeded", "run.failed", "run.cancelled", "run.paused"].includes(event.type.slice("planmesh.".length));
}
