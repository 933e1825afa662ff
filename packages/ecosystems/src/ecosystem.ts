import type { Commands } from "@planmesh/contracts";
import type { CommandResult, Files } from "@planmesh/sandbox";
import type { SuiteRun } from "./setup.ts";

/** A tree, with the commands that the user gave for it. */
export interface Project {
  files: Files;
  given: Commands;
}

/** How a tree's packages get into a cached folder, which scripts know as `$toolchain`. */
export interface Install {
  /** Runs in a copy of the tree, with the network. What it leaves in `$toolchain/workspace` joins each later copy. */
  script: string;
  /** Files for `$toolchain/helpers`. */
  helpers?: Record<string, string>;
  /** The paths whose content it depends on. */
  inputs: string[];
  /** Whatever else it depends on, as JSON. */
  settings?: unknown;
  /** Nothing tells if it reads source. It is tried without, and only if that fails does it depend on the whole tree. */
  mayReadSource?: boolean;
}

export interface Check {
  /** As a person would type it. */
  command: string;
  /** What runs in its place, to the same effect, with findings that are easier to read and nothing rewritten. */
  script?: string;
  /** Output that shows that the check could not start. */
  unavailable?: RegExp;
}

export interface Tool {
  program: string;
  /** What is needed, in a sentence that begins "This project needs". */
  name: string;
  fix: string;
  /** The least version that the project accepts, and the command that prints the one in use. */
  version?: { least: string | undefined; command: string };
}

export type Report = Pick<SuiteRun, "named" | "tests" | "unloaded">;

export interface TestRun extends CommandResult {
  /** What the script wrote to `$PLANMESH_REPORT`. */
  report: string;
}

export interface TestJob extends Project {
  /** The test files to run, or undefined for all. */
  only: readonly string[] | undefined;
  run(script: string): Promise<TestRun>;
}

/** What is particular to one language's tools. Scripts are POSIX shell, and start at the tree's root. */
export interface Ecosystem {
  name: string;
  /** Paths that show that a tree belongs to it. */
  manifests: RegExp;
  sources: RegExp;
  /** Words that show that a command belongs to it. */
  programs: RegExp;
  /** The test files that its runner can be asked for one by one. */
  testFiles: RegExp;
  commands(project: Project): Pick<Commands, "install" | "test">;
  tools(project: Project): Tool[];
  install(project: Project): Install;
  /** Puts the installed packages within a script's reach. */
  enter: string;
  test(job: TestJob): Promise<Report & Pick<SuiteRun, "exitCode" | "stoppedBy" | "output">>;
  checks(project: Project): Check[];
  /** The script that brings `locks` up to date, if there are any and the dependencies have changed. */
  relock(files: Files, before: Files): { script: string; locks: string[] } | undefined;
  /** Files that are nothing but tests or their configuration, beyond those that `kindOfPath` knows. */
  testOnlyFiles(files: Files): string[];
  /** A file that may hold both code and tests or their settings, with the latter as they are in `old`. */
  withOldTests(path: string, text: string, old: string | undefined): string;
  /** A script that prints what the installed packages say of `$about`. */
  docs: string;
}
