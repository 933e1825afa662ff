import { z } from "zod";

/** What code holds Planmesh's own writing to. */
export const ShapeLimits = z.strictObject({
  lines: z.int().positive().describe("The length of a module."),
  complexity: z.int().positive().describe("The cyclomatic complexity of a function."),
});
export type ShapeLimits = z.infer<typeof ShapeLimits>;

export function shapeLimitsOf(plan: { limits?: Partial<ShapeLimits> | undefined } | undefined): ShapeLimits {
  return { lines: plan?.limits?.lines ?? 400, complexity: plan?.limits?.complexity ?? 10 };
}
