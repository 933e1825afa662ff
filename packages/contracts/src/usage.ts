import { z } from "zod";

const Tokens = z.number().int().nonnegative();

/** What one model request used. `cachedTokens` and `cacheWriteTokens` are separate parts of `inputTokens`. */
export const Usage = z.object({
  inputTokens: Tokens,
  outputTokens: Tokens,
  cachedTokens: Tokens,
  cacheWriteTokens: Tokens.optional(),
  estimated: z.boolean(),
  billedUsd: z.number().nonnegative().optional().describe("What the endpoint says that the request cost."),
});
export type Usage = z.infer<typeof Usage>;

/** Tokens weighed as providers commonly price them, so that runs compare with no price list. */
export function pricedTokens({ inputTokens, cachedTokens, outputTokens }: Usage): number {
  return Math.round(inputTokens - cachedTokens + 0.1 * cachedTokens + 5 * outputTokens);
}

/** US dollars for a million tokens. */
export const Rates = z.object({
  input: z.number().nonnegative(),
  output: z.number().nonnegative(),
  cached: z.number().nonnegative().optional(),
  cacheWrite: z.number().nonnegative().optional(),
});
export type Rates = z.infer<typeof Rates>;

/** `long` holds for the whole of a request with more input tokens than `above`. */
export const Price = Rates.extend({ long: Rates.extend({ above: Tokens }).optional() });
export type Price = z.infer<typeof Price>;

/** A sum of requests. `costUsd` is null once any of them had no known price. */
export const Spending = Usage.omit({ billedUsd: true }).extend({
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

/** What Anthropic and OpenAI charge for a write to the cache, over the price of input. */
const USUAL_WRITE_FACTOR = 1.25;

function ratesFor(price: Price, inputTokens: number): Rates {
  return price.long && inputTokens > price.long.above ? price.long : price;
}

/** The rates for a request of this size, if all its input is of the dearest kind. */
export function dearestRates(price: Price, inputTokens: number): Rates {
  const { input, output, cacheWrite = 0 } = ratesFor(price, inputTokens);
  return { input: Math.max(input, cacheWrite), output };
}

export function costOf(usage: Usage, price: Price | undefined): number | null {
  const { inputTokens, outputTokens, cachedTokens, cacheWriteTokens = 0, billedUsd } = usage;
  if (billedUsd !== undefined || !price) return billedUsd ?? null;
  const { input, output, cached = input, cacheWrite = input * USUAL_WRITE_FACTOR } = ratesFor(price, inputTokens);
  const fresh = (inputTokens - cachedTokens - cacheWriteTokens) * input;
  return (fresh + cachedTokens * cached + cacheWriteTokens * cacheWrite + outputTokens * output) / 1e6;
}

export function unpriced(model = "the model"): string {
  return `The price of ${model} is unknown, so --max-cost can't be kept. Set PLANMESH_PRICE=INPUT,OUTPUT (US dollars for a million tokens), or use --max-tokens.`;
}

export function addSpending(a: Spending, b: Spending): Spending {
  const cacheWriteTokens = (a.cacheWriteTokens ?? 0) + (b.cacheWriteTokens ?? 0);
  return {
    calls: a.calls + b.calls,
    inputTokens: a.inputTokens + b.inputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    cachedTokens: a.cachedTokens + b.cachedTokens,
    ...(cacheWriteTokens > 0 && { cacheWriteTokens }),
    estimated: a.estimated || b.estimated,
    costUsd: a.costUsd === null || b.costUsd === null ? null : a.costUsd + b.costUsd,
    models: [...new Set([...a.models, ...b.models])].sort(),
  };
}

/** What counts against a budget: usage as reported, and the most that it could be where it is unknown. */
export const Charged = z.object({ tokens: z.number(), costUsd: z.number() });
export type Charged = z.infer<typeof Charged>;

/** How much more than the spending is counted against the budget. */
export function assumedBeyond(spending: Spending, charged: Charged): Charged {
  return {
    tokens: Math.max(0, charged.tokens - spending.inputTokens - spending.outputTokens),
    costUsd: Math.max(0, charged.costUsd - (spending.costUsd ?? charged.costUsd)),
  };
}
