import { z } from "zod";
import { Id, ProjectPath } from "./names.ts";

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
