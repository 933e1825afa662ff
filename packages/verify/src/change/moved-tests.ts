import { posix } from "node:path";
import type { NamedStep, TestResult } from "@planmesh/contracts";
import type { SuiteRun } from "@planmesh/ecosystems";
import { labelOf } from "./test-results.ts";

/** The words of its name, without those that only say which of `files` it is in. */
function bareName({ name }: TestResult, files: readonly string[]): string {
  const modules = files.map((path) => posix.parse(path).name);
  return name
    .split(/\.|::| /)
    .filter((word) => !modules.includes(word))
    .join(" ");
}

/**
 * A doctest is named after the file that its declaration is in. Where a refactoring has moved one to another of its
 * files, this gives the old test its new name. It must then pass under that.
 */
export function followMoves(steps: readonly NamedStep[], before: SuiteRun, after: SuiteRun): SuiteRun {
  const [was, is] = [before, after].map(({ tests }) => new Set(tests.map(labelOf))) as [Set<string>, Set<string>];
  const arrived = new Set(after.tests.filter((test) => !was.has(labelOf(test))));
  const tests = before.tests.map((test) => {
    const files = steps.find((step) => step.refactoring && step.files.includes(test.file))?.files;
    if (!files || is.has(labelOf(test))) return test;
    const moved = [...arrived].find(
      (it) => it.file !== test.file && files.includes(it.file) && bareName(it, files) === bareName(test, files),
    );
    if (moved) arrived.delete(moved);
    return moved ? { ...test, file: moved.file, name: moved.name } : test;
  });
  return { ...before, tests };
}
