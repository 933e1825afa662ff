import type { TestResult } from "@planmesh/contracts";
import type { SuiteRun } from "@planmesh/ecosystems";

/** Names a test, for people and for comparing runs. */
export function labelOf({ file, name }: TestResult): string {
  return file ? `${file}: ${name}` : name;
}

export function labelsOf(tests: readonly TestResult[], status: TestResult["status"]): Set<string> {
  return new Set(tests.filter((test) => test.status === status).map(labelOf));
}

/** A file that did not load counts as one failed test. */
export function resultsOf({ tests, unloaded }: SuiteRun): TestResult[] {
  return [...tests, ...unloaded.map((it): TestResult => ({ ...it, name: "(does not load)", status: "failed" }))];
}

/** A plan retires a test by its file, by whole words of its name, or by both, joined with `::` or `: `. */
export function isRetired(test: TestResult, retires: readonly string[]): boolean {
  const words = (text: string): string => ` ${text.replaceAll(/[^\p{L}\p{N}_]+/gu, " ").trim()} `;
  return retires.some((given) => {
    const name = test.file && given.startsWith(test.file) ? given.slice(test.file.length) : given;
    return given !== "" && (name === "" || (words(name).trim() !== "" && words(test.name).includes(words(name))));
  });
}

/** Each of `required` that did not pass in a run, as a failure with its cause. */
export function notPassing(required: readonly TestResult[], run: SuiteRun): TestResult[] {
  const results = new Map(run.tests.map((test) => [labelOf(test), test]));
  return required.flatMap((test): TestResult[] => {
    const now = results.get(labelOf(test));
    if (now?.status === "passed") return [];
    const unloaded = run.unloaded.find(({ file }) => file === test.file) ?? run.unloaded[0];
    const absence = now ? "It was skipped." : (unloaded?.message ?? "It did not run.");
    return [{ ...test, status: "failed", message: now?.status === "failed" ? now.message : absence }];
  });
}

/** The tests that pass on the new code and not on the old. Where the old did not load, the new names speak for it. */
export function failingFirst(onOld: SuiteRun, onNew: SuiteRun, before: SuiteRun): TestResult[] {
  const passing = onNew.tests.filter(({ status }) => status === "passed");
  const failed = labelsOf(onOld.tests, "failed");
  const [ran, known] = [onOld, before].map(({ tests }) => new Set(tests.map(labelOf))) as [Set<string>, Set<string>];
  const didNotEnd = onOld.unloaded.length > 0 || onOld.stoppedBy || (onOld.exitCode !== 0 && failed.size === 0);
  const absent = didNotEnd ? passing.filter((test) => !ran.has(labelOf(test))) : [];
  const added = absent.filter((test) => !known.has(labelOf(test)));
  const inUnloadedFile = absent.filter((test) => onOld.unloaded.some(({ file }) => file === test.file));
  return [...passing.filter((test) => failed.has(labelOf(test))), ...(added.length > 0 ? added : inUnloadedFile)];
}
