import type { NamedStep, ProveResult } from "@planmesh/contracts";
import { type Checkout, type CheckRun, InstallFailure, type Setup } from "@planmesh/ecosystems";
import type { Files } from "@planmesh/sandbox";
import { kindOfPath, mayHoldTests } from "@planmesh/targets";
import { untestedExamples } from "@planmesh/text";
import { summarise, tidyResult } from "../failure-text.ts";
import type { Baseline } from "./baseline.ts";
import { hasMoved, newFindings } from "./checks.ts";
import { judgeByName, judgeByStatus, NOTHING_SHOWN, type Plan, type Refusal, type Shown } from "./judge.ts";
import { followMoves } from "./moved-tests.ts";
import { haltWithoutBrowser, visitChangedPage } from "./page.ts";
import { differingPaths, type Edits, edited, type Runs, runAll } from "./runs.ts";
import { judgeStrength } from "./strength.ts";
import { labelOf, labelsOf } from "./test-results.ts";

const LISTED = 50;
/** A run may take this much longer than the untouched tree's did. */
const [SLOWDOWN, GRACE_MS] = [4, 60_000];

export interface ProposedChange extends Plan {
  baseline: Baseline;
  code: Edits;
  tests: Edits;
  entry?: string | undefined;
  examples?: readonly string[] | undefined;
}

export type Proof = Omit<ProveResult, "kind" | "derived" | "screenshot"> & {
  derived: Files;
  screenshot?: Uint8Array | undefined;
};

function refused({ reasons, failures = [], ...verdict }: Refusal): Proof {
  const tests = failures.slice(0, LISTED).map(tidyResult);
  return { ...verdict, tests, account: summarise(reasons), warnings: [], derived: new Map() };
}

/** Findings go to the writer of the files that they name. The test writer gets none that could quote the code. */
function judgeChecks(steps: readonly NamedStep[], checks: CheckRun[], before: CheckRun[]): Refusal | undefined {
  for (const check of checks) {
    const earlier = before.find(({ command }) => command === check.command);
    const findings = newFindings(check, earlier).filter((finding) => !hasMoved(finding, earlier, steps));
    if (findings.length === 0) continue;
    const naming = (paths: string[]): string[] => findings.filter((line) => paths.some((path) => line.includes(path)));
    const coder = steps.find(({ files }) => naming(files).length > 0);
    const tester = coder ? undefined : steps.find(({ tests }) => naming(tests).length > 0);
    const headline = `The project's check \`${check.command}\` finds what it did not before:`;
    return tester
      ? { outcome: "tests-refused", step: tester.id, reasons: [headline, ...naming(tester.tests)] }
      : { outcome: "code-refused", step: coder?.id, reasons: [headline, ...findings] };
  }
  return undefined;
}

async function judgeTests(
  setup: Setup,
  checkout: Checkout,
  change: ProposedChange,
  runs: Runs,
): Promise<Refusal | Shown> {
  const before = followMoves(change.steps, change.baseline.suite as Runs["final"], runs.oldTests);
  if (!before.named) return judgeByStatus(change, before, runs);
  const verdict = judgeByName(change, before, runs, new Set());
  const passedBefore = labelsOf(before.tests, "passed");
  const suspects =
    "outcome" in verdict ? (verdict.failures ?? []).map(labelOf).filter((it) => passedBefore.has(it)) : [];
  if (suspects.length === 0) return verdict;
  // An old test may fail by chance, or since the date has changed. One more run of the untouched tree can show that.
  const failingAgain = labelsOf((await setup.runTests(checkout)).tests, "failed");
  return judgeByName(change, before, runs, new Set([...failingAgain].filter((label) => passedBefore.has(label))));
}

/** Each file that holds both code and tests, with the code as in `files` and the tests as their writer has them. */
function joined(setup: Setup, files: Files, { tests }: ProposedChange): Files {
  const paths = [...tests.keys()].filter((path) => mayHoldTests(path) && files.has(path) && tests.get(path));
  const whole = paths.length > 0 ? setup.withOldTests(files, edited(files, tests)) : files;
  return new Map(paths.map((path) => [path, whole.get(path) as Uint8Array]));
}

async function prove(setup: Setup, checkout: Checkout, change: ProposedChange): Promise<Proof> {
  const { files: before } = checkout;
  const { steps, baseline, code, tests } = change;
  const written = edited(before, code, tests, joined(setup, edited(before, code), change));
  const changed = differingPaths(before, written);
  if (!changed.some((path) => code.has(path)))
    return refused({
      outcome: "code-refused",
      reasons: ["Nothing is changed yet. Make the change that the step asks for."],
    });

  const hasNewManifest = changed.some((path) => kindOfPath(path) === "manifest");
  const locks: Files = hasNewManifest ? await setup.relock({ ...checkout, files: written }, before) : new Map();
  const after = edited(written, locks);
  const testPaths = steps.flatMap((step) => step.tests);
  const trees = { before, after, oldCode: edited(before, tests, joined(setup, before, change)), testPaths };
  const [{ runs, checks }, visit] = await Promise.all([
    runAll(setup, checkout, trees, baseline),
    visitChangedPage(setup, checkout, { ...checkout, files: after }, change.entry),
  ]);
  if (visit.reasons.length > 0) return refused({ outcome: "code-refused", reasons: visit.reasons });

  const needsTests = changed.some((path) => kindOfPath(path) !== "other");
  const untestable = {
    ...NOTHING_SHOWN,
    unchecked: needsTests ? ["No way to run tests was found. Give one with --test."] : [],
  };
  const verdict = runs ? await judgeTests(setup, checkout, change, runs) : untestable;
  if ("outcome" in verdict) {
    await haltWithoutBrowser(checkout, after, verdict.failures);
    return refused(verdict);
  }
  const refusal = judgeChecks(steps, checks, baseline.checks);
  if (refusal) return refused(refusal);

  const { warnings, ...shown } = verdict;
  const strength = runs
    ? await judgeStrength(setup, { ...checkout, files: after }, change, { before, runs, ...shown })
    : {};
  if ("outcome" in strength) return refused(strength);
  const unavailable = checks.flatMap(({ command, unavailable: why }) =>
    why ? [`${command} can't run here: ${why}`] : [],
  );
  const evidence = {
    ...shown,
    ...strength,
    newTests: shown.newTests.slice(0, LISTED),
    failingBefore: shown.failingBefore.slice(0, LISTED),
    retired: shown.retired.slice(0, LISTED),
    checks: checks.filter((check) => !check.unavailable).map(({ command }) => command),
    unchecked: [...shown.unchecked, ...visit.unchecked, ...(needsTests ? unavailable : [])],
  };
  const testTexts = testPaths.map((path) => new TextDecoder().decode(after.get(path)));
  const untested = testPaths.length > 0 ? untestedExamples(change.examples ?? [], testTexts) : [];
  const passed = runs?.final.tests.filter((test) => evidence.newTests.includes(labelOf(test))) ?? [];
  return {
    outcome: "passed",
    tests: passed,
    account: "",
    warnings: [...warnings, ...visit.warnings].slice(0, LISTED),
    screenshot: visit.screenshot,
    ...(untested.length > 0 && { untested }),
    derived: locks,
    evidence,
  };
}

/**
 * Proves a change to the tree in `checkout`: each step's tests fail on the old code and pass on the new, the old
 * tests pass as they were written, and the project's checks find nothing new.
 */
export async function proveChange(setup: Setup, checkout: Checkout, change: ProposedChange): Promise<Proof> {
  const timeMs = SLOWDOWN * change.baseline.tookMs + GRACE_MS;
  const proof = await prove(setup, { ...checkout, timeMs }, change).catch((error: unknown) => {
    if (!(error instanceof InstallFailure)) throw error;
    const step = change.steps.find(({ files }) => files.some((path) => kindOfPath(path) === "manifest"))?.id;
    return refused({ outcome: "code-refused", step, reasons: ["The project no longer installs.", error.message] });
  });
  const both = joined(setup, edited(checkout.files, change.code), change);
  return { ...proof, derived: new Map([...both, ...proof.derived]) };
}
