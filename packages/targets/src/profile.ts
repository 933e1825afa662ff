import type { Component, Project } from "@planmesh/contracts";

/** The part of a target that runs nothing: what prompts, graph validation and the client need to know of a language. */
export interface TargetProfile {
  readonly name: string;
  /** Prose for prompts: how to lay out files and write an interface and an entry; how to write code; how to write tests. */
  readonly guides: { readonly planning: string; readonly code: string; readonly tests: string };
  /** The package with which its tests drive a browser, and how they do. Absent where there is none. */
  readonly browser?: { readonly package: string; readonly guide: string };
  /** Files that the target writes or that configure its tools. They belong to no component. */
  readonly projectFiles: readonly string[];
  /** Folders whose files are part of the project, whether or not a component owns them. */
  readonly sourceFolders: readonly string[];
  /** What is wrong with a component's paths: a reserved or configuration file, a wrong folder or ending. */
  checkPaths(component: Component): string[];
  /** What is wrong with the project's `entry`, given the root's module. */
  checkEntry(entry: string, rootModule: string): string[];
  /** What is wrong with the root's module, in a language that asks more of it than of others. */
  checkRoot?(rootModule: string): string[];
  /** What is wrong with a package's spelling. Only names and versions from the registry pass: no URL, path or option. */
  checkPackage(spec: string): string[];
  /** How the code in `from` imports the module `to`, as a phrase for a prompt. */
  importHint(from: string, to: string, projectName?: string): string;
  /** Empty files that these paths need beside them, such as `__init__.py`. */
  supportFiles(paths: readonly string[]): string[];
  isModule(path: string): boolean;
  isTest(path: string): boolean;
  /** The usual path of a module's test file. */
  testsFor(module: string): string;
  /** The top-level names that a file defines, found without running anything. */
  definedNames(path: string, text: string): string[];
  /** Where its install commands put the packages, and what a shell runs to use them. Absent if its tests run on the same tools. */
  readonly installed?: { readonly folder: string; readonly enter: readonly string[] };
  /** The shell commands that a person types in a fresh clone. `run` is absent for a library. */
  commands(project: Pick<Project, "name" | "entry">): { install: string[]; run?: string; test: string };
}

/** What a target's tools find in one source file. */
export interface Inspection {
  /** Files of the workspace. */
  imports: string[];
  /** Third-party packages, by the registry's name where it is known. */
  packages: string[];
  /** Public exports by name, as they would stand in an interface. */
  declarations: Map<string, string>;
}
