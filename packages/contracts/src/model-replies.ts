import { z } from "zod";
import { Plan, Requirement } from "./graph.ts";
import { LIMITS } from "./limits.ts";
import { Id, ProjectPath } from "./names.ts";
import { PlannedNeeds } from "./needs.ts";

const texts = z.array(z.string()).default([]);
const ids = z.array(Id).default([]);

export const Question = z.object({ question: z.string().min(1), suggestion: z.string().min(1) });
export type Question = z.infer<typeof Question>;

export const Answered = z.object({ question: z.string(), answer: z.string() });
export type Answered = z.infer<typeof Answered>;

/** A new component's contract. `split` asks the graph-builder to divide it further. */
export const NewComponent = z.object({
  id: Id,
  kind: z.enum(["types", "module"]).nullish(),
  purpose: z.string().min(1),
  files: z.array(ProjectPath).min(1),
  tests: ProjectPath.nullish(),
  covers: ids,
  inline: texts,
  uses: ids,
  interface: z.string(),
  behaviour: texts,
  split: z.boolean().default(false),
});
export type NewComponent = z.infer<typeof NewComponent>;

export const PlanDraft = z.object({
  name: Plan.shape.name,
  target: z.string(),
  languageVersion: Plan.shape.languageVersion,
  requirements: z.record(Id, Requirement),
  assumptions: texts,
  unmet: z.array(z.string()).optional(),
  conventions: texts,
  packages: texts,
  devPackages: texts,
  entry: z.string().nullish(),
  ...PlannedNeeds.shape,
  root: NewComponent,
});
export type PlanDraft = z.infer<typeof PlanDraft>;

export const Questions = z.object({ questions: z.array(Question).min(1).max(LIMITS.questionsPerRound) });

export const PackageChoice = z.object({ packages: z.array(z.string()), devPackages: texts });
export type PackageChoice = z.infer<typeof PackageChoice>;

/** What a component keeps for itself, and its children. With no children it is a leaf after all. */
export const Decomposition = z.object({
  inline: texts,
  covers: ids,
  uses: ids,
  children: z.array(NewComponent).max(24),
});
export type Decomposition = z.infer<typeof Decomposition>;

/** Fields that are given replace the component's own, except `notes`, which are added. */
export const ComponentEdit = z.object({
  kind: z.enum(["types", "module"]).optional(),
  purpose: z.string().optional(),
  files: z.array(ProjectPath).min(1).optional(),
  tests: ProjectPath.optional(),
  covers: z.array(Id).optional(),
  inline: z.array(z.string()).optional(),
  /** Merged into its children; null takes one away. */
  delegates: z.record(Id, z.string().nullable()).optional(),
  uses: z.array(Id).optional(),
  notes: z.array(z.string()).optional(),
  /** The opening words of each note that no longer holds. */
  dropNotes: z.array(z.string().min(1)).optional(),
  interface: z.string().optional(),
  behaviour: z.array(z.string()).optional(),
  addBehaviour: z.array(z.string()).optional(),
  /** The opening words of each example to take out. */
  dropBehaviour: z.array(z.string().min(1)).optional(),
  split: z.boolean().optional(),
});
export type ComponentEdit = z.infer<typeof ComponentEdit>;

/** A re-plan or a change: only what differs. A null requirement or component is removed. */
export const GraphEdit = z.object({
  summary: z.string().min(1),
  requirements: z.record(Id, Requirement.nullable()).default({}),
  addAssumptions: texts,
  dropAssumptions: texts,
  conventions: z.array(z.string()).optional(),
  packages: z.array(z.string()).optional(),
  devPackages: z.array(z.string()).optional(),
  entry: z.string().optional(),
  ...PlannedNeeds.shape,
  languageVersion: Plan.shape.languageVersion,
  components: z.record(Id, ComponentEdit.nullable()).default({}),
  /** Behaviour that a contract already promises and the code gets wrong. Each gets a failing test first. */
  bugs: z.array(z.object({ component: Id, report: z.string().min(1) })).default([]),
});
export type GraphEdit = z.infer<typeof GraphEdit>;

export const Diagnosis = z.object({
  blame: z.enum(["code", "test", "dependency", "contract"]),
  component: z.string().nullish(),
  diagnosis: z.string().min(1),
});
export type Diagnosis = z.infer<typeof Diagnosis>;

export const Review = z.object({
  verdict: z.enum(["accept", "reject"]),
  findings: texts,
  /** What the user asked for and does not get, though the rest is right. */
  unmet: z.array(z.string()).optional(),
});
export type Review = z.infer<typeof Review>;
