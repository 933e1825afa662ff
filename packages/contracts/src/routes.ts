import { z } from "zod";
import { RunEvent } from "./events.ts";
import { Lesson } from "./lessons.ts";
import { Hash, Id, Manifest, RunId, WorkerRole } from "./names.ts";
import { ProjectQueue, Push } from "./projects.ts";
import { RunnerLookUp } from "./repository-tasks.ts";
import { Change, Regeneration, Report, RunLimits, RunOptions, RunSummary, Submission } from "./runs.ts";
import { DeadLetter, Presence, TaskReference } from "./tasks.ts";
import { ModelReply, Price, Usage } from "./usage.ts";

export const CHUNK_BYTES = 256 * 1024;

/** Part `index` of the `count` parts of a file, in base64. */
export const Chunk = z.object({
  hash: Hash,
  index: z.number().int().nonnegative(),
  count: z.number().int().positive(),
  data: z.string().max(Math.ceil(CHUNK_BYTES * 1.4)),
});
export type Chunk = z.infer<typeof Chunk>;

export const PermitRequest = TaskReference.extend({
  /** Chosen by the worker, so that asking twice grants one permit. */
  permit: Id,
  call: z.number().int().nonnegative(),
  model: z.string(),
  price: Price.optional(),
  inputTokensAtMost: z.number().int().nonnegative(),
  outputTokens: z.number().int().positive(),
});
export type PermitRequest = z.infer<typeof PermitRequest>;

export const PermitAnswer = z.discriminatedUnion("answer", [
  z.object({ answer: z.literal("granted"), outputTokens: z.number().int(), leaseMs: z.number() }),
  z.object({ answer: z.literal("stored"), reply: Hash }),
  z.object({ answer: z.literal("wait") }),
  z.object({ answer: z.literal("withdrawn") }),
]);
export type PermitAnswer = z.infer<typeof PermitAnswer>;

export const Settlement = z.object({ run: RunId, permit: Id, reply: ModelReply.optional(), usage: Usage.optional() });
export type Settlement = z.infer<typeof Settlement>;

const Done = z.object({ run: RunId });
const OfRun = z.object({ run: RunId });
const LetterChoice = z.strictObject({
  letter: z.string().optional(),
  run: RunId.optional(),
  all: z.boolean().optional(),
});

export interface Route<Request extends z.ZodType = z.ZodType, Reply extends z.ZodType = z.ZodType> {
  /** `{run}` stands for a run's name. */
  subject: string;
  description: string;
  request: Request;
  reply: Reply;
}

function route<Request extends z.ZodType, Reply extends z.ZodType>(
  subject: string,
  description: string,
  request: Request,
  reply: Reply,
): Route<Request, Reply> {
  return { subject: `planmesh.${subject}`, description, request, reply };
}

/** Every request and its reply. The orchestrator answers them all. */
export const ROUTES = {
  submit: route("command.submit", "Starts a run.", Submission, Done),
  answer: route(
    "command.{run}.answer",
    "Answers the open questions in order. An empty or missing answer takes the suggestion.",
    z.strictObject({
      answers: z.array(z.string().max(10_000)).default([]),
      round: z.number().int().optional().describe("From `questions.asked`. Answers to another round are refused."),
    }),
    Done,
  ),
  approve: route("command.{run}.approve", "Approves the plan of a change.", z.strictObject({}), Done),
  change: route(
    "command.{run}.change",
    "Starts a new run that changes this run's result, and names it.",
    z.strictObject({ ...Change.shape, ...RunOptions.shape }),
    Done,
  ),
  regen: route(
    "command.{run}.regen",
    "Starts a new run that writes one component of this run's result again, and names it.",
    z.strictObject({ ...Regeneration.shape, ...RunOptions.shape }),
    Done,
  ),
  accept: route(
    "command.{run}.accept",
    "Records a person's sign-off of a verified run.",
    z.strictObject({ note: z.string().max(10_000).optional() }),
    Done,
  ),
  cancel: route("command.{run}.cancel", "Stops a run for good, or closes a project.", z.strictObject({}), Done),
  resume: route(
    "command.{run}.resume",
    "Continues a paused or failed run. Limits that are given replace the run's own.",
    z.strictObject({
      ...RunLimits.shape,
      maxCost: RunLimits.shape.maxCost.nullable().describe("In US dollars. Null goes back to the operator's, if any."),
      yes: RunOptions.shape.yes,
      model: RunOptions.shape.model.nullable().describe("A model name. Null goes back to the workers' own."),
      workersLost: z.boolean().optional().describe("Every worker that held a task is known to be gone."),
    }),
    Done,
  ),
  replay: route(
    "command.{run}.replay",
    "Replays one of a run's dead letters, or all of them.",
    z.strictObject({ letter: z.string().optional() }),
    Done,
  ),
  push: route("command.{run}.push", "Makes a project of this name, or gives it a new head.", Push, Done),
  replayLetters: route(
    "command.replay",
    "Replays one dead letter, a run's, or all.",
    LetterChoice,
    z.object({ letters: z.array(z.string()) }),
  ),
  dropLetters: route(
    "command.drop",
    "Drops one dead letter, a run's, or all. The task of a dropped letter counts as failed.",
    LetterChoice,
    z.object({ letters: z.array(z.string()) }),
  ),
  runs: route(
    "query.runs",
    "Lists runs, newest first.",
    z.strictObject({
      limit: z.number().int().min(1).max(200).default(50),
      offset: z.number().int().nonnegative().default(0),
    }),
    z.object({ runs: z.array(RunSummary) }),
  ),
  status: route("query.status", "One run as it stands.", OfRun, RunSummary),
  events: route(
    "query.events",
    "A page of a run's events after a sequence. `last` is the sequence of its newest.",
    OfRun.extend({ after: z.number().int().nonnegative().default(0) }),
    z.object({ events: z.array(RunEvent), last: z.number().int() }),
  ),
  report: route("query.report", "Requirement → component → test → result, as the run stands.", OfRun, Report),
  files: route("query.files", "The files of a run's result, by path.", OfRun, z.object({ files: Manifest })),
  queue: route("query.queue", "A project's head, what is queued, and what has landed.", OfRun, ProjectQueue),
  letters: route(
    "query.letters",
    "Dead letters, oldest first. `message` is cut short unless one `letter` is asked for.",
    LetterChoice.omit({ all: true }),
    z.object({ letters: z.array(DeadLetter) }),
  ),
  queues: route(
    "query.queues",
    "Each role's queue, and the workers heard from lately.",
    z.strictObject({}),
    z.object({
      queues: z.array(z.object({ role: WorkerRole, waiting: z.number(), working: z.number() })),
      workers: z.array(Presence),
    }),
  ),
  getChunks: route(
    "query.chunks",
    "Parts of a run's files: as many of those wanted, in order, as fit a message.",
    OfRun.extend({ wanted: z.array(Chunk.pick({ hash: true, index: true })).max(500) }),
    z.object({ chunks: z.array(Chunk) }),
  ),
  putChunks: route(
    "command.store",
    "Stores parts of files under a run, which need not have started.",
    OfRun.extend({
      chunks: z.array(Chunk),
      snapshot: Hash.optional().describe(
        "A manifest that the run will use. Files that any run has stored need not be sent.",
      ),
    }),
    Done.extend({
      missing: z.array(Hash).optional().describe("What `snapshot` still lacks: itself, or up to 10,000 of its files."),
    }),
  ),
  acquirePermit: route("permit.acquire", "Asks for leave to make one model request.", PermitRequest, PermitAnswer),
  renewPermit: route(
    "permit.renew",
    "Extends a permit. `wanted` is false once its task is withdrawn.",
    OfRun.extend({ permit: Id }),
    z.object({ wanted: z.boolean() }),
  ),
  settlePermit: route("permit.settle", "Reports a request's usage and reply.", Settlement, Done),
  lessons: route(
    "permit.lessons",
    "Adds to what workers have learned about a model, and gives all of it.",
    z.object({ model: z.string().regex(/^[0-9a-f]{8,64}$/), learned: z.array(Lesson).max(16) }),
    z.object({ lessons: z.array(Lesson) }),
  ),
  lookUp: route(
    "permit.look",
    "Has the runner do a look-up for a task. Asked again under the same key, it gives the same output.",
    TaskReference.extend({ key: Id, request: RunnerLookUp }),
    z.discriminatedUnion("answer", [
      z.object({ answer: z.literal("stored"), output: Hash }),
      z.object({ answer: z.literal("wait") }),
      z.object({ answer: z.literal("withdrawn") }),
    ]),
  ),
  checkTask: route(
    "permit.check",
    "Says whether this attempt of a task is still wanted.",
    TaskReference,
    z.object({ wanted: z.boolean() }),
  ),
} as const;

export type RouteName = keyof typeof ROUTES;
export type RequestOf<Name extends RouteName> = z.input<(typeof ROUTES)[Name]["request"]>;
export type ReceivedOf<Name extends RouteName> = z.output<(typeof ROUTES)[Name]["request"]>;
export type ReplyOf<Name extends RouteName> = z.output<(typeof ROUTES)[Name]["reply"]>;

/** The reply to any request that fails. */
export const ErrorReply = z.strictObject({
  error: z.string(),
  code: z.enum(["invalid", "not-found", "too-many", "unavailable"]),
});
export type ErrorReply = z.infer<typeof ErrorReply>;

/** Stands in for a query's reply that is too large for a message: the reply's JSON, as a file of the run. */
export const StoredReply = z.strictObject({ run: RunId, stored: Hash });
