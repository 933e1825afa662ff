import { z } from "zod";
import { Tree } from "./changes.ts";
import { LIMITS } from "./limits.ts";
import { Hash, Id, Manifest, ProjectPath } from "./names.ts";

/** What code holds Planmesh's own writing to. */
export const ShapeLimits = z.strictObject({
  lines: z.int().positive().describe("The length of a module."),
  complexity: z.int().positive().describe("The cyclomatic complexity of a function."),
});
export type ShapeLimits = z.infer<typeof ShapeLimits>;

export function shapeLimitsOf(plan: { limits?: Partial<ShapeLimits> | undefined } | undefined): ShapeLimits {
  return { lines: plan?.limits?.lines ?? 400, complexity: plan?.limits?.complexity ?? 10 };
}

/** A new file, and the top-level declarations that move to it. */
export const SplitPart = z.object({
  id: Id,
  purpose: z.string().min(1).max(500),
  file: ProjectPath,
  moves: z.array(z.string()).min(1),
});
export type SplitPart = z.infer<typeof SplitPart>;

export const SplitPlan = z.object({ parts: z.array(SplitPart).min(1).max(24) });
export type SplitPlan = z.infer<typeof SplitPlan>;

/** A change that keeps behaviour. `split` divides the first file, and `simplify` does what the change's text says. */
export const Tidy = z.object({
  action: z.enum(["split", "simplify"]),
  files: z.array(ProjectPath).min(1).max(LIMITS.filesPerStep),
});
export type Tidy = z.infer<typeof Tidy>;

export const SplitTask = z.object({
  kind: z.literal("split"),
  sees: Tree,
  /** The stored map of the repository. */
  map: Hash,
  module: ProjectPath,
  /** Its component, or else a short name for it. */
  name: Id,
  limits: ShapeLimits,
  /** In a built project: the test file of its component, and the names of those tests that count as evidence. */
  built: z.object({ target: z.string(), tests: ProjectPath.optional(), evidence: z.array(z.string()) }).optional(),
});
export type SplitTask = z.infer<typeof SplitTask>;

export const SplitResult = z.object({
  kind: z.literal("split"),
  /** `testNames` are those of the task's `evidence` that moved to `tests`. */
  parts: z.array(SplitPart.extend({ tests: ProjectPath.optional(), testNames: z.array(z.string()) })),
  code: Manifest,
  tests: Manifest,
});
export type SplitResult = z.infer<typeof SplitResult>;
