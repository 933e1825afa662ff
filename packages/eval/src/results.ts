import { Spending } from "@planmesh/contracts";
import { z } from "zod";

export const RESULTS_VERSION = 1;

export const SIDES = ["planmesh", "baseline"] as const;
export type SideName = (typeof SIDES)[number];

/** What a side says of its own work on one step. */
export const Claim = z.object({
  succeeded: z.boolean(),
  /** Why it did not. */
  detail: z.string().optional(),
  entry: z.string().optional(),
  components: z.number().optional(),
  /** Null when an outside command reported none. */
  spending: Spending.nullable(),
});
export type Claim = z.infer<typeof Claim>;

export const Score = z.object({
  passed: z.number(),
  total: z.number(),
  failures: z.array(z.object({ name: z.string(), message: z.string() })),
  /** Of a real commit's tests, those that fail on its parent. */
  new: z.object({ passed: z.number(), total: z.number() }).optional(),
});
export type Score = z.infer<typeof Score>;

export interface StepResult extends Claim {
  task: string;
  side: SideName;
  /** From 1. */
  repeat: number;
  /** 1 is the first build, and the others are changes. */
  step: number;
  /** Present where the one step is a real commit, which counts as a change. */
  commit?: string | undefined;
  erosion: number | null;
  seconds: number;
  hidden: Score;
  falseSuccess: boolean;
}

/** One figure over the repeats. */
export interface Spread {
  mean: number;
  min: number;
  max: number;
}

/** Some steps of one side, summed within each repeat. A figure is null when it is unknown for any of them. */
export interface Figures {
  hiddenPassed: Spread;
  hiddenTotal: number;
  /** Among the hidden tests of real commits, those that fail on the parent. */
  newPassed: Spread;
  newTotal: number;
  /** The steps of all repeats, which the next two count among. */
  steps: number;
  successes: number;
  falseSuccesses: number;
  calls: Spread | null;
  inputTokens: Spread | null;
  cachedTokens: Spread | null;
  outputTokens: Spread | null;
  /** Fresh input + 0.1 × cached input + 5 × output. */
  pricedTokens: Spread | null;
  /** The mean of the steps that have one. */
  erosion: Spread | null;
  estimated: boolean;
  costUsd: Spread | null;
  seconds: Spread;
  models: string[];
}

export interface Comparison extends Partial<Record<SideName, Figures>> {
  /** Planmesh's tokens, in and out, over the baseline's. */
  tokenRatio: number | null;
  /** The same for priced tokens. */
  pricedRatio: number | null;
}

export interface Evaluation {
  version: typeof RESULTS_VERSION;
  repeats: number;
  steps: StepResult[];
  comparisons: (Comparison & { task: string; step: number; commit?: string | undefined })[];
  totals: { builds: Comparison; changes: Comparison; all: Comparison };
}
