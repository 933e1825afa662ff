import { z } from "zod";

const Tokens = z.number().int().nonnegative();

/** What one model request used. `cachedTokens` are part of `inputTokens`. */
export const Usage = z.object({
  inputTokens: Tokens,
  outputTokens: Tokens,
  cachedTokens: Tokens,
  estimated: z.boolean(),
});
export type Usage = z.infer<typeof Usage>;

/** Tokens weighed as providers commonly price them, so that runs compare with no price list. */
export function pricedTokens({ inputTokens, cachedTokens, outputTokens }: Usage): number {
  return Math.round(inputTokens - cachedTokens + 0.1 * cachedTokens + 5 * outputTokens);
}

/** US dollars for a million tokens. */
export const Price = z.object({
  input: z.number().nonnegative(),
  output: z.number().nonnegative(),
  cached: z.number().nonnegative().optional(),
});
export type Price = z.infer<typeof Price>;

/** A sum of requests. `costUsd` is null once any of them had no known price. */
export const Spending = Usage.extend({
  calls: Tokens,
  costUsd: z.number().nullable(),
  models: z.array(z.string()),
});
export type Spending = z.infer<typeof Spending>;

export const NO_SPENDING: Spending = {
  calls: 0,
  inputTokens: 0,
  outputTokens: 0,
  cachedTokens: 0,
  estimated: false,
  costUsd: 0,
  models: [],
};

export const ModelReply = z.object({
  text: z.string(),
  /** `length`: cut at the output cap. `refusal`: the model declined, and `text` is its reason. */
  finish: z.enum(["stop", "length", "refusal"]),
  model: z.string(),
  usage: Usage,
});
export type ModelReply = z.infer<typeof ModelReply>;

export function costOf(usage: Usage, price: Price | undefined): number | null {
  if (!price) return null;
  const fresh = (usage.inputTokens - usage.cachedTokens) * price.input;
  return (fresh + usage.cachedTokens * (price.cached ?? price.input) + usage.outputTokens * price.output) / 1e6;
}

export function addSpending(a: Spending, b: Spending): Spending {
  return {
    calls: a.calls + b.calls,
    inputTokens: a.inputTokens + b.inputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    cachedTokens: a.cachedTokens + b.cachedTokens,
    estimated: a.estimated || b.estimated,
    costUsd: a.costUsd === null || b.costUsd === null ? null : a.costUsd + b.costUsd,
    models: [...new Set([...a.models, ...b.models])].sort(),
  };
}
