import { pricedTokens, type Spending } from "@planmesh/contracts";
import {
  type Comparison,
  type Evaluation,
  type Figures,
  RESULTS_VERSION,
  type SideName,
  type Spread,
  type StepResult,
} from "./results.ts";

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

function spreadOf(values: readonly number[]): Spread {
  return { mean: sum(values) / values.length, min: Math.min(...values), max: Math.max(...values) };
}

function figuresOf(steps: readonly StepResult[]): Figures {
  const repeats = [...new Set(steps.map(({ repeat }) => repeat))];
  const spread = (value: (step: StepResult) => number): Spread =>
    spreadOf(repeats.map((repeat) => sum(steps.filter((step) => step.repeat === repeat).map(value))));
  const spentOn = (value: (spending: Spending) => number | null): Spread | null =>
    steps.every(({ spending }) => spending && value(spending) !== null)
      ? spread(({ spending }) => (spending && value(spending)) ?? 0)
      : null;
  const spent = (key: keyof Omit<Spending, "estimated" | "models" | "cacheWriteTokens">) =>
    spentOn((spending) => spending[key]);
  const erosions = repeats
    .map((repeat) => steps.flatMap((step) => (step.repeat === repeat ? (step.erosion ?? []) : [])))
    .filter((values) => values.length > 0);
  return {
    hiddenPassed: spread(({ hidden }) => hidden.passed),
    hiddenTotal: spread(({ hidden }) => hidden.total).max,
    newPassed: spread(({ hidden }) => hidden.new?.passed ?? 0),
    newTotal: spread(({ hidden }) => hidden.new?.total ?? 0).max,
    steps: steps.length,
    successes: steps.filter(({ succeeded }) => succeeded).length,
    falseSuccesses: steps.filter(({ falseSuccess }) => falseSuccess).length,
    calls: spent("calls"),
    inputTokens: spent("inputTokens"),
    cachedTokens: spent("cachedTokens"),
    outputTokens: spent("outputTokens"),
    pricedTokens: spentOn(pricedTokens),
    erosion: erosions.length > 0 ? spreadOf(erosions.map((values) => spreadOf(values).mean)) : null,
    estimated: steps.some(({ spending }) => spending?.estimated),
    costUsd: spent("costUsd"),
    seconds: spread(({ seconds }) => seconds),
    models: [...new Set(steps.flatMap(({ spending }) => spending?.models ?? []))].sort(),
  };
}

function compare(steps: readonly StepResult[]): Comparison {
  const figures = (name: SideName): Figures | undefined => {
    const own = steps.filter(({ side }) => side === name);
    return own.length > 0 ? figuresOf(own) : undefined;
  };
  const [planmesh, baseline] = [figures("planmesh"), figures("baseline")];
  const ratio = (tokens: (side: Figures) => number | undefined): number | null => {
    const [ours, theirs] = [planmesh, baseline].map((side) => side && tokens(side));
    return ours && theirs ? ours / theirs : null;
  };
  return {
    planmesh,
    baseline,
    tokenRatio: ratio((side) => (side.inputTokens?.mean ?? 0) + (side.outputTokens?.mean ?? 0)),
    pricedRatio: ratio((side) => side.pricedTokens?.mean),
  };
}

export function summarize(steps: StepResult[], repeats: number): Evaluation {
  const kinds = new Map(steps.map(({ task, step, commit }) => [`${task}/${step}`, { task, step, commit }]));
  const isBuild = ({ step, commit }: StepResult) => step === 1 && commit === undefined;
  return {
    version: RESULTS_VERSION,
    repeats,
    steps,
    comparisons: [...kinds.values()].map(({ task, step, commit }) => ({
      task,
      step,
      commit,
      ...compare(steps.filter((each) => each.task === task && each.step === step)),
    })),
    totals: {
      builds: compare(steps.filter(isBuild)),
      changes: compare(steps.filter((step) => !isBuild(step))),
      all: compare(steps),
    },
  };
}
