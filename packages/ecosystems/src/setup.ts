import { type Commands, type Needs, PlanmeshError, type TestResult } from "@planmesh/contracts";
import type { CommandResult, Files, Sandbox } from "@planmesh/sandbox";

/** A whole tree, and the place to run it. */
export interface Checkout {
  sandbox: Sandbox;
  files: Files;
  signal?: AbortSignal | undefined;
  /** For tests and commands. Checks get only its variables. */
  needs?: Needs | undefined;
  /** For each run of tests, a check or a command; 15 minutes unless given. Installs have a limit of their own. */
  timeMs?: number | undefined;
}

/** The tree's packages can't be installed, and the fault is the tree's. A registry that is down is a `TransientError`. */
export class InstallFailure extends PlanmeshError {
  override readonly name = "InstallFailure";
}

export interface SuiteRun {
  exitCode: number | null;
  stoppedBy?: "time" | "memory" | undefined;
  /** False where there is only an exit status to go by. */
  named: boolean;
  /** `file` and `name` together are unique, and the same on every run. `file` is a path of the tree, or empty. */
  tests: TestResult[];
  /** Test files that did not load or compile, with the reason. The other files' tests still run. */
  unloaded: { file: string; message: string }[];
  output: string;
}

export interface CheckRun {
  command: string;
  passed: boolean;
  /** What it complains of, one line each. */
  findings: string[];
  /** Why it could not run at all. */
  unavailable?: string | undefined;
}

/** How one repository is installed, tested and checked. Whatever runs code first installs the tree, from a cache. */
export interface Setup {
  readonly ecosystem: string;
  /** As a person would type them. `test` is absent if there is no way to run tests. */
  readonly commands: Commands;
  /** The programs that it needs and the sandbox lacks, each as a sentence with the fix. */
  missingTools(checkout: Checkout): Promise<string[]>;
  /** The repository's lock files, as they must be once its manifests have changed from `before`. Only those that differ. */
  relock(checkout: Checkout, before: Files): Promise<Files>;
  /**
   * The new code with the tests as they were written and configured `before`, wherever the ecosystem keeps either.
   * With the trees exchanged, it gives the old code with the new tests.
   */
  withOldTests(after: Files, before: Files): Files;
  /** The whole suite, or at least the test files in `only`. */
  runTests(checkout: Checkout, only?: readonly string[]): Promise<SuiteRun>;
  runChecks(checkout: Checkout): Promise<CheckRun[]>;
  /** A shell command among the installed packages, with no network. */
  runCommand(checkout: Checkout, command: string, outputBytes?: number): Promise<CommandResult>;
  /** What the installed packages say of a package or a name in one. Empty if nothing. */
  docs(checkout: Checkout, about: string): Promise<string>;
}
