import type { Evidence, NamedStep, ProveResult, TestResult } from "@planmesh/contracts";
import type { SuiteRun } from "@planmesh/ecosystems";
import { describeFailures } from "../failure-text.ts";
import { outputTail } from "../verdict.ts";
import type { Runs } from "./runs.ts";
import { failingFirst, isRetired, labelOf, labelsOf, notPassing, resultsOf } from "./test-results.ts";

export interface Refusal extends Pick<ProveResult, "outcome" | "step" | "oldTestsFail"> {
  reasons: string[];
  failures?: TestResult[];
}

export interface Shown extends Omit<Evidence, "checks"> {
  warnings: string[];
}

export const NOTHING_SHOWN: Shown = {
  newTests: [],
  oldTests: 0,
  passed: 0,
  failingBefore: [],
  retired: [],
  unchecked: [],
  warnings: [],
};

export interface Plan {
  steps: readonly NamedStep[];
  retires: readonly string[];
}

const BROKEN =
  "The change breaks tests that passed before it. They run as they were written, so editing them does not help.";
const PASSES_BEFORE =
  "These tests also pass on the code as it was before the change, so they show nothing. Add one that fails without the change.";

export function mustBeShown({ steps }: Plan): NamedStep[] {
  return steps.filter(({ tests, refactoring }) => tests.length > 0 && !refactoring);
}

function failed(headline: string, failures: TestResult[], run: SuiteRun, oldTestsFail = false): Refusal {
  const ending = run.stoppedBy ? [`The run was stopped: it ran out of ${run.stoppedBy}.`] : [];
  const described = describeFailures(failures, (name) => name);
  const unexplained =
    run.tests.some(({ status }) => status === "failed") || run.unloaded.length > 0 ? [] : [outputTail(run)];
  const reasons = [headline, ...ending, ...unexplained, ...described];
  return { outcome: run.stoppedBy === "time" ? "timed-out" : "failed", reasons, failures, oldTestsFail };
}

/** With only an exit status to go by, a suite that failed before can show nothing. */
export function judgeByStatus(plan: Plan, before: SuiteRun, { oldTests, final, oldCode }: Runs): Refusal | Shown {
  if (before.exitCode !== 0) {
    const why = "The test command failed before the change too, and names no tests, so it shows nothing of the change.";
    return { ...NOTHING_SHOWN, unchecked: [`${why} It ended with:\n${before.output}`] };
  }
  const overturned = oldTests.exitCode !== 0;
  if (overturned && plan.retires.length === 0) return failed(BROKEN, [], oldTests, true);
  if (final.exitCode !== 0) return failed("The tests fail.", [], final);
  const [first] = mustBeShown(plan);
  if (first && oldCode?.exitCode === 0) return { outcome: "tests-refused", step: first.id, reasons: [PASSES_BEFORE] };
  return {
    ...NOTHING_SHOWN,
    newTests: mustBeShown(plan).flatMap(({ tests }) => tests),
    retired: overturned ? [...plan.retires] : [],
    unchecked: overturned
      ? ["The test command names no tests, so more old ones may fail than those that are retired."]
      : [],
    warnings: ["The test command gives only an exit status, so its tests are not counted."],
  };
}

/** `unsteady` are old tests that have been seen to fail on the untouched tree too. */
export function judgeByName(plan: Plan, before: SuiteRun, runs: Runs, unsteady: ReadonlySet<string>): Refusal | Shown {
  const { oldTests, final, only, oldCode } = runs;
  const required = before.tests.filter((test) => test.status === "passed" && !unsteady.has(labelOf(test)));
  const lost = notPassing(required, oldTests);
  const broken = lost.filter((test) => !isRetired(test, plan.retires));
  if (broken.length > 0) return failed(BROKEN, broken, oldTests, true);

  const unchanged = only ? resultsOf(oldTests).filter(({ file }) => !only.includes(file)) : [];
  const results = [...new Map([...unchanged, ...resultsOf(final)].map((test) => [labelOf(test), test])).values()];
  const failingBefore = labelsOf(resultsOf(before), "failed");
  const isExcused = (test: TestResult): boolean => failingBefore.has(labelOf(test)) || unsteady.has(labelOf(test));
  const failures = results.filter((test) => test.status === "failed" && !isExcused(test));
  const crashed = final.exitCode !== 0 && before.exitCode === 0 && !results.some(({ status }) => status === "failed");
  if (failures.length > 0 || final.stoppedBy || crashed) return failed("The tests fail.", failures, final);

  const shown = oldCode ? failingFirst(oldCode, final, before).filter((test) => !unsteady.has(labelOf(test))) : [];
  for (const { id, tests: paths } of mustBeShown(plan)) {
    const own = final.tests.filter(({ file }) => paths.includes(file));
    // A step's files may be data or helpers of other files' tests, and some runners name no files.
    if (own.length > 0 ? shown.some(({ file }) => paths.includes(file)) : shown.length > 0) continue;
    const never = `No test in ${paths.join(", ")} was run. Name and place tests as the project's own are.`;
    return { outcome: "tests-refused", step: id, reasons: [own.length > 0 || !only ? PASSES_BEFORE : never] };
  }

  const passing = labelsOf(results, "passed");
  const retired = new Set(lost.map(labelOf));
  const dropped = required.filter(
    (it) => !passing.has(labelOf(it)) && !retired.has(labelOf(it)) && !isRetired(it, plan.retires),
  );
  const isUntested = passing.size === 0 && plan.steps.some(({ refactoring }) => refactoring);
  return {
    newTests: shown.map(labelOf),
    oldTests: required.length - lost.length,
    passed: passing.size,
    failingBefore: [...failingBefore].filter((label) => !passing.has(label)),
    retired: [...retired],
    unchecked: isUntested ? ["No test passes in this project, so nothing shows that its behaviour is unchanged."] : [],
    warnings: [
      ...dropped.map((test) => `The old test ${labelOf(test)} would still pass, but is now gone, renamed or skipped.`),
      ...[...unsteady].map((label) => `${label} both passes and fails without the change, so it is not required.`),
    ],
  };
}
