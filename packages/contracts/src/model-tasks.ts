import { z } from "zod";
import { Evidence, NamedStep, Repository, StepPlan, Tree } from "./changes.ts";
import { Component } from "./graph.ts";
import {
  Answered,
  Decomposition,
  Diagnosis,
  GraphEdit,
  PackageChoice,
  PlanDraft,
  Question,
  Review,
} from "./model-replies.ts";
import { Hash, Id, Manifest, ProjectPath } from "./names.ts";

/** A component with its id. `source` is the module of a user's component that declares no interface. */
export const Contract = Component.extend({ id: Id, source: Hash.optional() });
export type Contract = z.infer<typeof Contract>;

/** An earlier reply to this task, and why the orchestrator could not commit it. */
export const Refusal = z.object({ reply: z.string(), reasons: z.array(z.string()) });
export type Refusal = z.infer<typeof Refusal>;

/** The files that a task may look up. Without it, there are none. */
const sees = Tree.optional();

/** The change that a task's component is a step of. The component then has no contract but its intent and paths. */
export const ChangeInHand = StepPlan.extend({
  repository: Repository,
  /** The user's words. */
  text: z.string(),
  answers: z.array(Answered),
  steps: z.array(NamedStep),
});
export type ChangeInHand = z.infer<typeof ChangeInHand>;

const about = {
  sees,
  change: ChangeInHand.optional(),
  /** The stored `Plan`, as JSON. */
  plan: Hash,
  component: Contract,
  /** Direct dependencies, and the `types` components that they use. */
  dependencies: z.array(Contract),
};
const refusal = Refusal.optional();

export const PlanTask = z.object({
  kind: z.literal("plan"),
  request: z.string(),
  target: z.string().optional(),
  sees,
  mayAsk: z.boolean(),
  answers: z.array(Answered),
  inputs: Manifest,
  acceptance: Manifest,
  /** Files that are in the folder already, which no component may own. */
  taken: z.array(z.string()),
  refusal,
});
export type PlanTask = z.infer<typeof PlanTask>;

export const PackagesTask = z.object({
  kind: z.literal("packages"),
  plan: Hash,
  problems: z.array(z.string()),
  refusal,
});
export type PackagesTask = z.infer<typeof PackagesTask>;

export const DecomposeTask = z.object({
  kind: z.literal("decompose"),
  ...about,
  /** Components near it that its children may use. */
  neighbours: z.array(Contract),
  acceptance: Manifest,
  childrenMaySplit: z.boolean(),
  refusal,
});
export type DecomposeTask = z.infer<typeof DecomposeTask>;

export const ReplanTask = z.object({
  kind: z.literal("replan"),
  ...about,
  users: z.array(Contract),
  cause: z.enum(["rejected", "contract", "stuck"]),
  findings: z.array(z.string()),
  refusal,
});
export type ReplanTask = z.infer<typeof ReplanTask>;

/** A change to the same project that has not landed yet. */
export const EarlierChange = z.object({ number: z.number().int(), title: z.string() });
export type EarlierChange = z.infer<typeof EarlierChange>;

export const ChangeTask = z.object({
  kind: z.literal("change"),
  /** The stored `Graph`, as JSON. Absent in a repository that Planmesh did not build. */
  graph: Hash.optional(),
  repository: Repository.optional(),
  sees,
  mayAsk: z.boolean().default(false),
  answers: z.array(Answered).default([]),
  /** The steps that were tried, whose work is in `sees`, and why they must be planned again. */
  earlier: z.object({ plan: StepPlan, findings: z.array(z.string()) }).optional(),
  /** For a change to a project: those that it may wait for. */
  queued: z.array(EarlierChange).optional(),
  text: z.string(),
  component: Id.optional(),
  refusal,
});
export type ChangeTask = z.infer<typeof ChangeTask>;

/** It works already, and is being revised for the user's latest change. */
const forChange = z.boolean().default(false);

const writing = {
  ...about,
  forChange,
  /** The files to revise. Empty for a first or a fresh write, and for a step, whose files are as in `sees`. */
  current: Manifest,
  /** The files that a fresh write replaces. They are for its diff, and no model sees them. */
  replaced: Manifest.optional(),
  /** Why it is written again. */
  reasons: z.array(z.string()),
  docs: z.string(),
  inputs: Manifest,
  stronger: z.boolean(),
};

export const CodeTask = z.object({ kind: z.literal("code"), ...writing, failure: z.string() });
export type CodeTask = z.infer<typeof CodeTask>;

/** Nothing in it comes from the component's code. */
export const TestsTask = z.object({ kind: z.literal("tests"), ...writing, keep: z.array(z.string()) });
export type TestsTask = z.infer<typeof TestsTask>;

export const DiagnoseTask = z.object({
  kind: z.literal("diagnose"),
  ...about,
  code: Manifest,
  tests: Manifest,
  /** The user's own tests that failed. */
  acceptance: Manifest,
  failure: z.string(),
  docs: z.string(),
  earlier: z.array(z.string()),
  stronger: z.boolean(),
});
export type DiagnoseTask = z.infer<typeof DiagnoseTask>;

export const ReviewTask = z.object({
  kind: z.literal("review"),
  ...about,
  forChange,
  code: Manifest,
  warnings: z.array(z.string()),
  /** For a change in steps, which is reviewed once, as a whole: `sees` against its base. */
  evidence: Evidence.optional(),
  /** For a component: its tests, and the planted faults that they let pass. */
  tests: Manifest.optional(),
  survivors: z.array(z.string()).optional(),
  /** For the root: the paths of the project's files. */
  paths: z.array(z.string()).optional(),
});
export type ReviewTask = z.infer<typeof ReviewTask>;

/** For a step, `files` holds only what was written, and `removed` what was deleted or moved away. */
const written = {
  files: Manifest,
  removed: z.array(ProjectPath).optional(),
  /** The first draft of those files, if it went back to the coder for its shape. */
  firstDraft: Manifest.optional(),
  diff: z.string(),
  strongerAvailable: z.boolean(),
};

export const MODEL_RESULTS = [
  z.object({ kind: z.literal("questions"), questions: z.array(Question) }),
  z.object({ kind: z.literal("plan"), draft: PlanDraft }),
  z.object({ kind: z.literal("packages"), choice: PackageChoice }),
  z.object({ kind: z.literal("decompose"), decomposition: Decomposition }),
  z.object({ kind: z.literal("replan"), edit: GraphEdit }),
  /** A change has steps, an edit of the graph, or both. The steps are made first. */
  z.object({
    kind: z.literal("change"),
    edit: GraphEdit.optional(),
    plan: StepPlan.optional(),
    /** In place of both: the numbers of the queued changes that must land first. */
    needs: z.array(z.number().int()).optional(),
    /** Of an edit with no steps: what the user asked for and will not get. */
    unmet: z.array(z.string()).optional(),
  }),
  z.object({ kind: z.literal("code"), ...written }),
  z.object({ kind: z.literal("tests"), ...written }),
  Diagnosis.extend({ kind: z.literal("diagnose") }),
  Review.extend({ kind: z.literal("review") }),
] as const;
