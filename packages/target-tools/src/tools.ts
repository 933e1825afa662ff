import type { ComponentUnderTest, Project, TestResult } from "@planmesh/contracts";
import type { CommandResult, Files, Limits, Sandbox } from "@planmesh/sandbox";
import type { Inspection } from "@planmesh/targets";
import type { Packages } from "./package-changes.ts";
import type { Passage } from "./passages.ts";

/** A project's files and the place to run them. Except in `prepare`, the toolchain is the one that the files pin. */
export interface Workspace {
  sandbox: Sandbox;
  project: Project;
  files: Files;
  /** In the hollow run, the paths among `files` that are hollow. */
  hollow?: readonly string[];
  signal?: AbortSignal | undefined;
}

export interface Prepared {
  /** New and changed files only. */
  files: Map<string, Uint8Array>;
  /** Packages or versions that the registry does not have, or that conflict. */
  problems: string[];
}

/** What one file imports, apart from the language's standard library. */
export interface Imports {
  /** Files of the workspace, without support files. */
  paths: string[];
  /** What is neither in the workspace nor provided by a package that the manifest declares for this kind of file. */
  unresolved: string[];
}

export interface StaticCheck {
  /** Each fault is a line such as `src/a.py:3: undefined name 'x'`. Those of the tests quote no line of the code. */
  faults: { interface: string[]; code: string[]; tests: string[] };
  /** Of the code, in a language that runs whatever its types say. */
  typeErrors?: string[];
  /** For each of the component's modules, and its test file. A file that does not parse is left out. */
  imports: Map<string, Imports>;
  /** Files that take the place of the component's in the hollow run. Empty when there is no interface. */
  hollow: Map<string, Uint8Array>;
}

/** One file of a workspace, with other content. */
export interface Variant {
  path: string;
  bytes: Uint8Array;
}

export interface VariantRuns {
  /** Those that could be had cheaply, each at its variant's place. */
  runs: (TestRun | undefined)[];
  /** How much longer the whole run took for them. */
  tookMs: number;
}

export interface TestRun {
  exitCode: number | null;
  stoppedBy?: "time" | "memory" | undefined;
  /** Whether the framework came to its end and left a report that can be trusted. */
  reported: boolean;
  /** Without a report, the tests that are known to have ended. */
  tests: TestResult[];
  /** Faults outside any test: a file that does not load, an unhandled error, a framework that was tampered with. */
  errors: string[];
  /** Why a hollow module itself does not load, which is the interface's fault and not the tests'. */
  hollowFault?: string | undefined;
  /** The test that was running when the run was cut short, if that is known. */
  running?: string | undefined;
  /** Whether a hollow module was loaded in a process that a test started with the project's `entry`. */
  entryStarted: boolean;
  /** Standard output and error, for when nothing else explains a failure. */
  output: string;
  variants?: VariantRuns | undefined;
}

/**
 * The part of a target that runs things. It reports facts, and `@planmesh/verify` gives the verdict.
 * Paths in messages are relative to the workspace. A registry that is down is a `TransientError`.
 */
export interface TargetTools {
  /**
   * Scaffolds what is missing, merges the project's packages into the manifest, pins and installs them.
   * The manifest keeps its own versions, except where the project's packages differ from `earlier`.
   */
  prepare(workspace: Workspace, earlier?: Packages): Promise<Prepared>;
  /**
   * Runs none of the project's code. Finds faults of syntax, names and types, exports that differ from the interface,
   * and the language's known tricks; those of the code are not looked for when `component.byPerson` is set.
   */
  check(workspace: Workspace, component: ComponentUnderTest): Promise<StaticCheck>;
  /**
   * Runs these test files once. For the hollow run, `workspace.files` already holds the hollow files.
   * If they pass, a target may run them on each of `variants` too.
   */
  runTests(
    workspace: Workspace,
    paths: readonly string[],
    timeMs: number,
    variants?: readonly Variant[],
  ): Promise<TestRun>;
  /** Runs a shell command among the project's packages and services. */
  runCommand(
    workspace: Workspace,
    command: string,
    limits: Pick<Limits, "timeMs" | "outputBytes">,
  ): Promise<CommandResult>;
  /** The whole project's type errors; in a language without types, its syntax errors. */
  checkTypes(workspace: Workspace, timeMs: number): Promise<{ path: string; message: string }[]>;
  /** The installed packages' documentation, unranked. It may leave out what has no bearing on `about`. */
  passages(workspace: Workspace, about: string): Promise<Passage[]>;
  inspect(workspace: Workspace, paths: readonly string[]): Promise<Map<string, Inspection>>;
  /** The name that all cases of a table-driven test share; for any other test, its own name. */
  familyOf(testName: string): string;
}
