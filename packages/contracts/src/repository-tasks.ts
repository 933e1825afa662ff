import { z } from "zod";
import { Commands, Evidence, NamedStep, Overlay, Tree } from "./changes.ts";
import { Hash, Id, ProjectPath } from "./names.ts";
import { Needs } from "./needs.ts";
import { Project, VerifyResult } from "./runner-tasks.ts";

/** A snapshot, and the commands that the user gave for it. */
const snapshot = { base: Hash, commands: Commands, needs: Needs.optional() };
/** Faults that only the user can mend, each with its fix, such as a missing toolchain. */
const problems = z.array(z.string());

/** Reads the code's graph and finds the commands. It runs none of the project's code. */
export const SurveyTask = z.object({ kind: z.literal("survey"), ...snapshot });
export type SurveyTask = z.infer<typeof SurveyTask>;

export const SurveyResult = z.object({
  kind: z.literal("survey"),
  map: Hash,
  ecosystem: z.string(),
  commands: Commands,
  problems,
});
export type SurveyResult = z.infer<typeof SurveyResult>;

/** Installs the untouched tree, and runs its tests and checks. */
export const BaselineTask = z.object({ kind: z.literal("baseline"), ...snapshot });
export type BaselineTask = z.infer<typeof BaselineTask>;

export const BaselineResult = z.object({
  kind: z.literal("baseline"),
  /** The stored results, which only a runner reads. */
  results: Hash,
  passed: z.number().int(),
  failed: z.number().int(),
  problems,
});
export type BaselineResult = z.infer<typeof BaselineResult>;

/** Proves all the steps of a change together: against the old code, the old tests and the project's checks. */
export const ProveTask = z.object({
  kind: z.literal("prove"),
  ...snapshot,
  baseline: Hash,
  steps: z.array(NamedStep),
  retires: z.array(z.string()),
  code: Overlay,
  tests: Overlay,
  /** The command that serves the page in `needs`. Without it, no page is opened. */
  entry: z.string().optional(),
  /** The user's examples, to look for in the tests. */
  examples: z.array(z.string()).optional(),
  /** A graph is to follow the change, and needs its imports. */
  findImports: z.boolean().optional(),
});
export type ProveTask = z.infer<typeof ProveTask>;

export const ProveResult = VerifyResult.pick({ outcome: true, tests: true, account: true, warnings: true }).extend({
  kind: z.literal("prove"),
  /** The step whose code or tests are refused. */
  step: Id.optional(),
  /** Tests that passed before the change fail, as they were written. */
  oldTestsFail: z.boolean().optional(),
  /** Lock files that follow from changed manifests, and files that join one writer's code with another's tests. */
  derived: Overlay,
  /** Present once it has passed. */
  evidence: Evidence.optional(),
  screenshot: Hash.optional(),
  /** Those of the user's examples that no test holds. */
  untested: z.array(z.string()).optional(),
  /** The project's files that each written module imports. */
  imports: z.record(ProjectPath, z.array(ProjectPath)).optional(),
  /** The names that each declares. */
  declares: z.record(ProjectPath, z.array(z.string())).optional(),
});
export type ProveResult = z.infer<typeof ProveResult>;

/** Tests changes that were proven apart, together on their project's head, which is `base`. */
export const IntegrateTask = BaselineTask.extend({
  kind: z.literal("integrate"),
  /** The snapshot with all of them in it. */
  merged: Hash,
  entry: ProveTask.shape.entry,
  revised: z.array(z.string()),
  retires: z.array(z.string()),
  newTests: z.array(z.string()),
});
export type IntegrateTask = z.infer<typeof IntegrateTask>;

export const IntegrateResult = z.object({ kind: z.literal("integrate"), passed: z.boolean(), account: z.string() });

/** What a model may have the runner do before it answers. */
export const RunnerLookUp = z.discriminatedUnion("verb", [
  z.object({ verb: z.literal("run"), command: Commands.shape.test.unwrap() }),
  z.object({ verb: z.literal("docs"), about: z.string().min(1).max(1_000) }),
]);
export type RunnerLookUp = z.infer<typeof RunnerLookUp>;

/** A look-up in the tree that its asker may see. `project` is present for a component of a built project. */
export const LookUpTask = z.object({
  kind: z.literal("look-up"),
  tree: Tree,
  commands: Commands,
  needs: Needs.optional(),
  project: Project.optional(),
  request: RunnerLookUp,
});
export type LookUpTask = z.infer<typeof LookUpTask>;

export const LookUpResult = z.object({ kind: z.literal("look-up"), output: z.string() });
export type LookUpResult = z.infer<typeof LookUpResult>;
