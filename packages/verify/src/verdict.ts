import type { TestResult } from "@planmesh/contracts";
import type { TestRun, Workspace } from "@planmesh/target-tools";
import { profileOf } from "@planmesh/targets";

const OUTPUT_LINES = 12;

export interface Expectations {
  /** Names that must have passed, by test file. */
  frozen: Readonly<Record<string, readonly string[]>>;
  /** Test files of which every test, and at least one, must have passed. */
  acceptance: readonly string[];
}

/** The test files among the user's acceptance paths, which may also be folders, helpers and data. */
export function acceptanceTests({ project, files }: Workspace, paths: readonly string[]): string[] {
  const all = [...files.keys()];
  const named = paths.flatMap((path) => (files.has(path) ? [path] : all.filter((file) => file.startsWith(`${path}/`))));
  const tests = named.filter((path) => profileOf(project.target).isTest(path));
  const missing = paths.filter((path) => !named.some((file) => file === path || file.startsWith(`${path}/`)));
  return [...new Set([...(tests.length > 0 ? tests : named), ...missing])].sort();
}

export function outputTail(run: { output: string }): string {
  const lines = run.output.split("\n").filter((line) => line.trim() !== "");
  return lines.slice(-OUTPUT_LINES).join("\n");
}

/** What went wrong with the run as a whole, apart from its tests' results. */
export function runFaults(run: TestRun): string[] {
  const during = run.running === undefined ? "" : ` during ${run.running}`;
  if (run.stoppedBy === "time") {
    const advice = "Look for an endless loop, or a wait for input that never comes: standard input is closed.";
    return [`The run timed out${during}. ${advice}`, ...run.errors];
  }
  if (run.stoppedBy === "memory") return [`The run used more memory than it may${during}.`, ...run.errors];
  if (run.reported || run.errors.length > 0) return run.errors;
  const ending = `The test process ended${during} with status ${run.exitCode ?? "none"} and without a whole report.`;
  return [`${ending} Nothing may end the process while it is imported or called.\n${outputTail(run)}`];
}

function unmet(run: TestRun, { frozen, acceptance }: Expectations): TestResult[] {
  const keyOf = (file: string, name: string): string => `${file}\n${name}`;
  const required = new Set(Object.entries(frozen).flatMap(([file, names]) => names.map((name) => keyOf(file, name))));
  const ran = new Set(run.tests.map(({ file, name }) => keyOf(file, name)));
  const failure = (file: string, name: string, message: string): TestResult => ({
    file,
    name,
    status: "failed",
    message,
  });
  return [
    ...run.tests.filter((test) => test.status === "failed"),
    ...run.tests
      .filter(
        ({ file, name, status }) =>
          status === "skipped" && (acceptance.includes(file) || required.has(keyOf(file, name))),
      )
      .map(({ file, name, message }) => failure(file, name, `It must pass, but was skipped. ${message ?? ""}`.trim())),
    ...Object.entries(frozen).flatMap(([file, names]) =>
      names.filter((name) => !ran.has(keyOf(file, name))).map((name) => failure(file, name, "It did not run.")),
    ),
    ...acceptance
      .filter((file) => !run.tests.some((test) => test.file === file))
      .map((file) => failure(file, "(the whole file)", "No test of this acceptance file ran.")),
  ];
}

/** A run is a pass when both lists are empty. */
export function judge(run: TestRun, expectations: Expectations): { faults: string[]; failures: TestResult[] } {
  const faults = runFaults(run);
  const failures = unmet(run, expectations);
  if (faults.length + failures.length > 0) return { faults, failures };
  if (!run.tests.some((test) => test.status === "passed")) return { faults: ["No test ran and passed."], failures };
  if (run.exitCode === 0) return { faults, failures };
  return {
    faults: [`No test failed, but the test process ended with status ${run.exitCode ?? "none"}.\n${outputTail(run)}`],
    failures,
  };
}
