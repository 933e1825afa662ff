import { type ComponentUnderTest, LIMITS, namesRequirement, type Suite } from "@planmesh/contracts";
import type { TestRun } from "@planmesh/target-tools";
import { runFaults } from "./verdict.ts";

type FamilyOf = (testName: string) => string;

/** Tests that skipped are not frozen: they are neither evidence nor a failure. */
export function suiteOf(run: TestRun, file: string, isHollow: boolean): Suite {
  const counted = run.tests.filter((test) => test.file === file && test.status !== "skipped");
  const failed = isHollow ? counted.filter((test) => test.status === "failed") : [];
  return { names: counted.map((test) => test.name), evidence: failed.map((test) => test.name) };
}

/** What is wrong with the names of a new suite. `shown` holds those that can stand for a requirement. */
export function namingFaults(
  suite: Suite,
  shown: readonly string[],
  component: ComponentUnderTest,
  familyOf: FamilyOf,
): string[] {
  const { names } = suite;
  if (names.length === 0) return ["No test ran. Write tests that are neither skipped nor expected to fail."];
  if (names.length > LIMITS.testsPerComponent) {
    return [`There are ${names.length} tests, and a component may have ${LIMITS.testsPerComponent}. Use fewer cases.`];
  }
  const families = new Set(names.map(familyOf));
  const dropped = [...new Set(component.keep.map(familyOf))].filter((family) => !families.has(family));
  const unshown = component.covers.filter((id) => !shown.some((name) => namesRequirement(name, id)));
  return [
    ...unshown.map((id) =>
      names.some((name) => namesRequirement(name, id))
        ? `The tests that name ${id} also pass when the module does nothing. Add one that asserts a real result.`
        : `No test names ${id}. Add one with ${id} in its name that asserts a real result.`,
    ),
    ...dropped.map((family) => `The earlier test ${family} is gone or skipped. Keep it under the same name.`),
  ];
}

/** Why this run against the hollow module makes the suite no evidence. */
export function hollowFaults(
  run: TestRun,
  suite: Suite,
  component: ComponentUnderTest,
  entry: string,
  familyOf: FamilyOf,
): string[] {
  const faults = runFaults(run);
  if (faults.length > 0) {
    return [
      "The tests must load and run to their end against a module that has only the interface's names, and whose functions do nothing. Call it only inside tests and fixtures.",
      ...faults,
    ];
  }
  if (suite.names.length > 0 && suite.evidence.length === 0) {
    return [
      "Every test passes against a module whose functions do nothing. Assert the results that the contract gives.",
    ];
  }
  const naming = namingFaults(suite, suite.evidence, component, familyOf);
  if (!component.drivesEntry || run.entryStarted) return naming;
  return [...naming, `No test starts the program. Run \`${entry}\` as a process, and assert what it does.`];
}
