import { InputError } from "@planmesh/contracts";
import type { Files, Sandbox } from "@planmesh/sandbox";
import { bytesOf, type TestRun, toolsOf } from "@planmesh/target-tools";
import { profileOf } from "@planmesh/targets";
import { prepareProject } from "@planmesh/verify";
import type { Case } from "../cases.ts";
import type { Score } from "../results.ts";
import { projectOf, type Task } from "../task.ts";
import python from "./python.py?raw";
import typescript from "./typescript.mjs?raw";

/** Less than either test framework allows one test. */
const CASE_SECONDS = 15;
const BASE_SECONDS = 60;
const MESSAGE_CHARACTERS = 600;

/** For each target, a test file that runs the cases. The number in a test's name is its case's index. */
const DRIVERS: Readonly<Record<string, { path: string; text: string }>> = {
  python: { path: "tests/test_hidden_cases.py", text: python },
  typescript: { path: "tests/hidden-cases.test.mjs", text: typescript },
};

export interface Solution {
  files: Files;
  entry: string | undefined;
}

/** Why `entry` starts none of these files, if it doesn't. */
export function entryProblem(target: string, entry: string | undefined, paths: readonly string[]): string | undefined {
  if (entry === undefined) return "No entry was declared, so the program can't be started.";
  const profile = profileOf(target);
  const starts = paths.some((path) => profile.isModule(path) && profile.checkEntry(entry, path).length === 0);
  return starts ? undefined : `The entry "${entry}" does not start a module of the project in the usual form.`;
}

/** The run, or why there can be none. */
async function runCases(
  sandbox: Sandbox,
  task: Task,
  cases: readonly Case[],
  { files, entry }: Solution,
  signal: AbortSignal,
): Promise<TestRun | string> {
  const driver = DRIVERS[task.target];
  if (!driver) throw new InputError(`Hidden tests can't be run for the target ${task.target}.`);
  const commandCases = cases.filter((each) => "commands" in each).length;
  const problem = commandCases > 0 ? entryProblem(task.target, entry, [...files.keys()]) : undefined;
  if (problem) return problem;
  const project = projectOf(task, entry);
  const prepared = await prepareProject(sandbox, project, files, signal).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    return { files: new Map<string, Uint8Array>(), problems: [error.message] };
  });
  if (prepared.problems.length > 0) return prepared.problems.join("\n");
  const support = profileOf(task.target).supportFiles([...files.keys()]);
  const all = new Map([
    ...support.map((path) => [path, new Uint8Array()] as const),
    ...files,
    ...prepared.files,
    [driver.path, bytesOf(driver.text)],
    [
      "tests/hidden-cases.json",
      bytesOf(JSON.stringify({ entry, module: task.module, caseSeconds: CASE_SECONDS, cases })),
    ],
  ]);
  const timeMs = (BASE_SECONDS + CASE_SECONDS * commandCases) * 1_000;
  return (await toolsOf(task.target)).runTests({ sandbox, project, files: all, signal }, [driver.path], timeMs);
}

/** Runs the hidden tests on a solution, in the sandbox. A case that did not run has failed. */
export async function scoreSolution(
  sandbox: Sandbox,
  task: Task,
  cases: readonly Case[],
  solution: Solution,
  signal: AbortSignal,
): Promise<Score> {
  const run = await runCases(sandbox, task, cases, solution, signal);
  const tests = typeof run === "string" ? [] : run.tests;
  const results = new Map(tests.map((test) => [Number(/\d+/.exec(test.name)?.[0]), test]));
  const unrun = typeof run === "string" ? run : `It did not end. ${run.errors[0] ?? run.output}`;
  const failures = cases.flatMap(({ name }, index) => {
    const result = results.get(index);
    return result?.status === "passed"
      ? []
      : [{ name, message: (result?.message ?? unrun).slice(0, MESSAGE_CHARACTERS) }];
  });
  return { passed: cases.length - failures.length, total: cases.length, failures };
}
