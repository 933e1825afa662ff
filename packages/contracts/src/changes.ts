import { z } from "zod";
import { LIMITS } from "./limits.ts";
import { Hash, Id, ProjectPath } from "./names.ts";

const texts = z.array(z.string()).default([]);
const ShellCommand = z.string().trim().min(1).max(LIMITS.commandCharacters);

/** How a repository is installed, tested and checked. Each that is given replaces the one that is found. */
export const Commands = z.strictObject({
  install: ShellCommand.optional(),
  test: ShellCommand.optional(),
  checks: z.array(ShellCommand).max(LIMITS.checks).optional(),
});
export type Commands = z.infer<typeof Commands>;

/** Files that differ from a snapshot: the hash of the new content, or null for a file that is gone. */
export const Overlay = z.record(ProjectPath, Hash.nullable());
export type Overlay = z.infer<typeof Overlay>;

/** A stored snapshot, if there is one, with changes laid over it. */
export const Tree = z.object({ base: Hash.optional(), overlay: Overlay });
export type Tree = z.infer<typeof Tree>;

/** What code has read of a run's snapshot. */
export const Repository = z.object({
  /** The snapshot, as the run found it. */
  base: Hash,
  /** The stored map of its files, declarations and imports. */
  map: Hash,
  ecosystem: z.string(),
  /** As they were found, or given. For people and models to read. */
  commands: Commands,
  /** The subjects of its latest commits, newest first. */
  history: texts,
});
export type Repository = z.infer<typeof Repository>;

/** A part of a change, with one writer for its files and another for its tests. */
export const Step = z.object({
  intent: z.string().min(1),
  /** What the coder may write, move or delete. */
  files: z.array(ProjectPath).min(1).max(LIMITS.filesPerStep),
  /** What the test writer may write. Empty where no test can show the step. */
  tests: z.array(ProjectPath).max(LIMITS.filesPerStep).default([]),
  /** It changes source and no behaviour, which the reviewer must confirm. */
  refactoring: z.boolean().default(false),
});
export type Step = z.infer<typeof Step>;

export const NamedStep = Step.extend({ id: Id });
export type NamedStep = z.infer<typeof NamedStep>;

/** A change, planned as steps. */
export const StepPlan = z.object({
  /** The commit's subject. */
  summary: z.string().min(1),
  steps: z.array(Step).min(1).max(LIMITS.steps),
  /** Old tests that the request overturns. */
  retires: texts,
  /** What was decided without the user. */
  assumptions: texts,
  /** What the user asked for and will not get. */
  unmet: texts,
});
export type StepPlan = z.infer<typeof StepPlan>;

/** Faults that were planted in written code, to see whether its tests notice. Those that only crash it are not counted. */
export const PlantedFaults = z.object({ planted: z.number().int(), caught: z.number().int(), survivors: texts });
export type PlantedFaults = z.infer<typeof PlantedFaults>;

/** What the test runs of a change have shown. Each list holds at most its first 50. */
export const Evidence = z.object({
  /** Tests that fail on the old code and pass on the new. */
  newTests: texts,
  /** How many tests passed before and still do, as they were written. */
  oldTests: z.number().int().nonnegative(),
  /** How many tests pass now, as far as they were run. */
  passed: z.number().int().nonnegative(),
  /** Tests that failed before the change, and are not required. */
  failingBefore: texts,
  retired: texts,
  faults: PlantedFaults.optional(),
  /** The project's lint and type commands that found nothing new. */
  checks: texts,
  /** What could not be checked here, and why. */
  unchecked: texts,
});
export type Evidence = z.infer<typeof Evidence>;
