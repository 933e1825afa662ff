import type { Checkout, CheckRun, Setup, SuiteRun } from "@planmesh/ecosystems";
import type { Files } from "@planmesh/sandbox";
import type { Baseline } from "./baseline.ts";

/** New contents by path, and null for a file that is gone. */
export type Edits = ReadonlyMap<string, Uint8Array | null>;

const TEST_FILE = /(^|\/)test_[^/]*\.py$|[._](test|spec)\.\w+$|(^|\/)tests?\/[^/]+\.(rs|[cm]?js)$/;

export function edited(files: Files, ...edits: Edits[]): Files {
  const result = new Map(files);
  for (const [path, bytes] of edits.flatMap((edit) => [...edit])) bytes ? result.set(path, bytes) : result.delete(path);
  return result;
}

export function differingPaths(a: Files, b: Files): string[] {
  return [...new Set([...a.keys(), ...b.keys()])].filter((path) => {
    const [first, second] = [a.get(path), b.get(path)];
    return first !== second && (!first || !second || Buffer.compare(first, second) !== 0);
  });
}

export interface Trees {
  before: Files;
  /** The old code with the new tests. */
  oldCode: Files;
  after: Files;
  /** The steps' test files. */
  testPaths: readonly string[];
}

export interface Runs {
  /** The new code under the tests as they were. */
  oldTests: SuiteRun;
  /** The tree that would be committed: all its tests, or those in `only`. */
  final: SuiteRun;
  only: readonly string[] | undefined;
  /** The same tests on the old code, if a step has any. */
  oldCode: SuiteRun | undefined;
}

/** Runs at once all that a proof needs. The suite runs whole only once, unless what its files share has changed. */
export async function runAll(
  setup: Setup,
  checkout: Checkout,
  { before, oldCode, after, testPaths }: Trees,
  baseline: Baseline,
): Promise<{ runs: Runs | undefined; checks: CheckRun[] }> {
  const checking = setup.runChecks({ ...checkout, files: after });
  const { suite } = baseline;
  if (!suite) return { runs: undefined, checks: await checking };

  const withOldTests = setup.withOldTests(after, before);
  const changed = [...new Set([...differingPaths(after, withOldTests), ...testPaths])];
  const known = new Set(suite.tests.map(({ file }) => file));
  // A file can hold both code and tests, as in Rust.
  const changedCode = differingPaths(withOldTests, before);
  const holdsOnlyTests = (path: string): boolean =>
    after.has(path) && (known.has(path) ? !changedCode.includes(path) : !before.has(path) && TEST_FILE.test(path));
  const only = suite.named && changed.every(holdsOnlyTests) ? changed : undefined;
  const run = (files: Files, paths?: readonly string[]): Promise<SuiteRun> =>
    setup.runTests({ ...checkout, files }, paths);
  const [checks, oldTests, final, onOldCode] = await Promise.all([
    checking,
    run(withOldTests),
    changed.length > 0 ? run(after, only) : undefined,
    testPaths.length > 0
      ? run(
          oldCode,
          only?.filter((path) => oldCode.has(path)),
        )
      : undefined,
  ]);
  return { runs: { oldTests, final: final ?? oldTests, only: final && only, oldCode: onOldCode }, checks };
}
