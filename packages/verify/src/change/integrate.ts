import type { IntegrateTask } from "@planmesh/contracts";
import type { SuiteRun } from "@planmesh/ecosystems";
import { describeFailures, summarise } from "../failure-text.ts";
import type { Baseline } from "./baseline.ts";
import { newFindings } from "./checks.ts";
import { isRetired, labelOf, labelsOf, notPassing, resultsOf } from "./test-results.ts";

type Batch = Pick<IntegrateTask, "revised" | "retires" | "newTests">;

/** A change's own proof has held it to the old text of the test files that it revises. */
function suiteFaults(before: SuiteRun, after: SuiteRun, { revised, retires, newTests }: Batch): string[] {
  const crashed = before.exitCode === 0 && after.exitCode !== 0 ? [`The tests fail.\n${after.output}`] : [];
  if (!before.named) return crashed;
  const required = before.tests.filter(
    (test) => test.status === "passed" && !revised.includes(test.file) && !isRetired(test, retires),
  );
  const [failingBefore, passing] = [labelsOf(resultsOf(before), "failed"), labelsOf(after.tests, "passed")];
  const failing = resultsOf(after).filter((test) => test.status === "failed" && !failingBefore.has(labelOf(test)));
  const failures = new Map([...notPassing(required, after), ...failing].map((test) => [labelOf(test), test]));
  const unshown = newTests.filter((label) => !passing.has(label) && !failures.has(label));
  const faults = [
    ...describeFailures([...failures.values()], (name) => name),
    ...unshown.map((label) => `${label} no longer passes.`),
  ];
  return faults.length > 0 ? faults : crashed;
}

/** Why changes that were proven apart do not pass together on the head. Empty if they do. */
export function judgeBatch(head: Baseline, merged: Baseline, batch: Batch, pageFaults: readonly string[]): string {
  const findings = merged.checks.flatMap((check) => {
    const found = newFindings(
      check,
      head.checks.find(({ command }) => command === check.command),
    );
    return found.length > 0 ? [`The project's check \`${check.command}\` finds what it did not before:`, ...found] : [];
  });
  const lostSuite = head.suite && !merged.suite ? ["There is no longer a way to run the tests."] : [];
  const ofSuite = head.suite && merged.suite ? suiteFaults(head.suite, merged.suite, batch) : lostSuite;
  const faults = [...ofSuite, ...findings, ...pageFaults];
  return faults.length > 0 ? summarise(faults) : "";
}
