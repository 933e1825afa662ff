import type { Spending } from "@planmesh/contracts";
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

function figuresOf(steps: readonly StepResult[]): Figures {
  const repeats = [...new Set(steps.map(({ repeat }) => repeat))];
  const spread = (value: (step: StepResult) => number): Spread => {
    const sums = repeats.map((repeat) => sum(steps.filter((step) => step.repeat === repeat).map(value)));
    return { mean: sum(sums) / sums.length, min: Math.min(...sums), max: Math.max(...sums) };
  };
  const spent = (key: keyof Omit<Spending, "estimated" | "models">): Spread | null =>
    steps.every(({ spending }) => typeof spending?.[key] === "number")
      ? spread(({ spending }) => spending?.[key] ?? 0)
      : null;
  return {
    hiddenPassed: spread(({ hidden }) => hidden.passed),
    hiddenTotal: spread(({ hidden }) => hidden.total).max,
    steps: steps.length,
    successes: steps.filter(({ succeeded }) => succeeded).length,
    falseSuccesses: steps.filter(({ falseSuccess }) => falseSuccess).length,
    calls: spent("calls"),
    inputTokens: spent("inputTokens"),
    outputTokens: spent("outputTokens"),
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
  const [ours, theirs] = [planmesh, baseline].map(
    (side) => (side?.inputTokens?.mean ?? 0) + (side?.outputTokens?.mean ?? 0),
  );
  return { planmesh, baseline, tokenRatio: ours && theirs ? ours / theirs : null };
}

export function summarize(steps: StepResult[], repeats: number): Evaluation {
  const kinds = new Map(steps.map(({ task, step }) => [`${task}/${step}`, { task, step }]));
  return {
    version: RESULTS_VERSION,
    repeats,
    steps,
    comparisons: [...kinds.values()].map(({ task, step }) => ({
      task,
      step,
      ...compare(steps.filter((each) => each.task === task && each.step === step)),
    })),
    totals: {
      builds: compare(steps.filter(({ step }) => step === 1)),
      changes: compare(steps.filter(({ step }) => step > 1)),
      all: compare(steps),
    },
  };
}
