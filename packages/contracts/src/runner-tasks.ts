import { z } from "zod";
import { PlantedFaults, Tree } from "./changes.ts";
import { Plan } from "./graph.ts";
import { Id, Manifest, ProjectPath } from "./names.ts";

/** What a target needs to know of a project. `summary` is a paragraph for its README. */
export const Project = z.object({
  ...Plan.pick({ name: true, target: true, languageVersion: true, entry: true, packages: true, devPackages: true }).shape,
  summary: z.string(),
  /** For `prepare` and `final`, to which it shows the layout. */
  rootModule: ProjectPath.optional(),
});
export type Project = z.infer<typeof Project>;

export const TestResult = z.object({
  file: z.string(),
  /** Unique in its file, the same on every run, and without the file's path. */
  name: z.string(),
  /** A test that is marked as expected to fail is `skipped`, whatever it did. */
  status: z.enum(["passed", "failed", "skipped"]),
  message: z.string().optional(),
});
export type TestResult = z.infer<typeof TestResult>;

/** Frozen test names. All of `names` must pass; those in `evidence` also failed against the hollow module. */
export const Suite = z.object({ names: z.array(z.string()), evidence: z.array(z.string()) });
export type Suite = z.infer<typeof Suite>;

/** A large project's files are given as `tree`, and `files` is then empty. */
const workspace = { project: Project, files: Manifest, tree: Tree.optional() };

/** Scaffolds what is missing, merges the packages into the manifest, pins and installs them. */
export const PrepareTask = z.object({
  kind: z.literal("prepare"),
  ...workspace,
  /** The packages as the run found them. Where the project's differ from these, the manifest follows the project. */
  earlier: Project.pick({ packages: true, devPackages: true }).optional(),
});
export type PrepareTask = z.infer<typeof PrepareTask>;

export const PrepareResult = z.object({
  kind: z.literal("prepare"),
  /** New and changed files only. */
  files: Manifest,
  /** Packages or versions that the registry does not have, or that conflict. Empty when ready. */
  problems: z.array(z.string()),
});
export type PrepareResult = z.infer<typeof PrepareResult>;

/** Looks up, in the installed packages, what `about` (a contract) mentions. */
export const DocsTask = z.object({ kind: z.literal("docs"), ...workspace, about: z.string() });
export type DocsTask = z.infer<typeof DocsTask>;

export const DocsResult = z.object({ kind: z.literal("docs"), docs: z.string() });
export type DocsResult = z.infer<typeof DocsResult>;

export const ComponentUnderTest = z.object({
  id: Id,
  files: z.array(ProjectPath),
  /** Absent for declarations only, and for a user's component without tests: those get static checks alone. */
  tests: ProjectPath.optional(),
  /** Empty for a user's component that declares none: its suite is then frozen from a real run. */
  interface: z.string(),
  /** Requirements that each need a test that names them and fails against the hollow module. */
  covers: z.array(Id),
  /** Its tests must start the project's `entry` as a process. */
  drivesEntry: z.boolean(),
  /** A person wrote the code: an import outside the graph's edges is a warning, not a refusal. */
  byPerson: z.boolean(),
  /** Direct dependencies and their modules. One that the code never imports is a warning. */
  edges: z.record(Id, ProjectPath),
  /** Other components' files that the code may import. Tests may import any file of the workspace. */
  mayImport: z.array(ProjectPath),
  /** Present when these very tests were frozen before; the hollow run is then left out. */
  suite: Suite.optional(),
  /** Names from an earlier suite that must still be there. Cases of a table-driven test count as one name. */
  keep: z.array(z.string()),
  /** The user's test files, run with this component's. All of their tests must pass. */
  acceptance: z.array(ProjectPath),
});
export type ComponentUnderTest = z.infer<typeof ComponentUnderTest>;

/** @deprecated Use `ComponentUnderTest`. */
export const Subject = ComponentUnderTest;
export type Subject = ComponentUnderTest;

/** Static checks, then the hollow run, then the real run, of one component. */
export const VerifyTask = z.object({
  kind: z.literal("verify"),
  ...workspace,
  subject: ComponentUnderTest,
  /** Plant faults where the code differs from `before`. With `required`, tests that catch none are refused. */
  plant: z.object({ before: Manifest, required: z.boolean() }).optional(),
});
export type VerifyTask = z.infer<typeof VerifyTask>;

export const VerifyOutcome = z.enum([
  "passed",
  "failed",
  "timed-out",
  "code-refused",
  "tests-refused",
  "contract-refused",
]);
export type VerifyOutcome = z.infer<typeof VerifyOutcome>;

export const VerifyResult = z.object({
  kind: z.literal("verify"),
  outcome: VerifyOutcome,
  /** Present once the suite counts, whatever the outcome. */
  suite: Suite.optional(),
  tests: z.array(TestResult),
  /** Why it did not pass, in a few relevant lines, free of times and temporary paths. For `tests-refused`, no line of the code. */
  account: z.string(),
  /** Documentation of the installed packages for what `account` names. */
  docs: z.string(),
  warnings: z.array(z.string()),
  faults: PlantedFaults.optional(),
});
export type VerifyResult = z.infer<typeof VerifyResult>;

/** The whole project from a clean tree: types, then every test in one run. */
export const FinalTask = z.object({
  kind: z.literal("final"),
  ...workspace,
  /** Frozen names by test file. */
  frozen: z.record(ProjectPath, z.array(z.string())),
  acceptance: z.array(ProjectPath),
});
export type FinalTask = z.infer<typeof FinalTask>;

export const FinalResult = z.object({
  kind: z.literal("final"),
  passed: z.boolean(),
  testsPassed: z.number().int(),
  /** At most 50. A frozen test that did not run, and a file with a type error, are listed too. */
  failures: z.array(TestResult),
  account: z.string(),
});
export type FinalResult = z.infer<typeof FinalResult>;
