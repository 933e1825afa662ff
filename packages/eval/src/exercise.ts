import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { type Commands, RequestText } from "@planmesh/contracts";
import { findSetup } from "@planmesh/ecosystems";
import type { Files, Sandbox } from "@planmesh/sandbox";
import type { Environment } from "@planmesh/settings";
import { prepareProject } from "@planmesh/verify";
import type { CommitTask } from "./commits/commit-task.ts";
import { CommitTests, findCommitTests, scoreChange } from "./commits/commit-tests.ts";
import { fetchCommit } from "./commits/history.ts";
import { copyProject, sameBytes } from "./folders.ts";
import { type Solution, scoreSolution } from "./hidden/score.ts";
import type { Score } from "./results.ts";
import { withRetries } from "./retries.ts";
import { digestOf, writeJson } from "./store.ts";
import { projectOf, type Task } from "./task.ts";
import { checked } from "./task-files.ts";

/** A task of either kind, ready to be attempted and scored. Steps count from 1. */
export interface Exercise {
  name: string;
  /** A target, or a real commit's ecosystem. */
  target: string;
  /** One for each step. */
  requests: readonly string[];
  /** Whether a solution must declare an entry. */
  isProgram: boolean;
  commit?: { id: string; commands: Commands };
  /** Fills the empty folder of a first step. */
  start(folder: string): Promise<void>;
  /** Installs what no side's time should hold. */
  install(): Promise<unknown>;
  /** Changes when the step's hidden tests do. */
  testsDigest(step: number): string;
  score(step: number, solution: Solution): Promise<Score>;
  /** The files of a solution whose erosion counts. */
  measured(solution: Files): Files;
}

interface Surroundings {
  sandbox: Sandbox;
  out: string;
  repositories?: string | undefined;
  environment: Environment;
  signal: AbortSignal;
}

export function writtenExercise(task: Task, { sandbox, signal }: Surroundings): Exercise {
  const casesOf = (step: number) => task.steps[step - 1]?.cases ?? [];
  return {
    name: task.name,
    target: task.target,
    requests: task.steps.map(({ request }) => request),
    isProgram: casesOf(1).some((each) => "commands" in each),
    start: async () => {},
    install: () => prepareProject(sandbox, projectOf(task), new Map(), signal),
    testsDigest: (step) => digestOf([task.module, casesOf(step)]),
    score: (step, solution) => scoreSolution(sandbox, task, casesOf(step), solution, signal),
    measured: (files) => files,
  };
}

/** Finds the commit's tests, or takes them from `out`. `scratch` is an empty folder that lasts as long as the exercise. */
export async function commitExercise(task: CommitTask, scratch: string, place: Surroundings): Promise<Exercise> {
  const { sandbox, signal } = place;
  const commit = await fetchCommit(task, scratch, place);
  const request = task.request ?? checked(RequestText, commit.message, `Give a request for ${task.name}. Its message`);
  const suite = { commit, setup: findSetup(commit.before, task.commands), sandbox, signal };

  const kept = join(place.out, task.name, `tests-${digestOf([commit.id, task.commands])}.json`);
  const tests = await readFile(kept, "utf8")
    .then((text) => CommitTests.parse(JSON.parse(text)))
    .catch(() => withRetries(() => findCommitTests(suite), signal));
  await mkdir(join(place.out, task.name), { recursive: true });
  await writeJson(kept, tests);

  const isChanged = (files: Files, path: string) => !sameBytes(files.get(path), commit.before.get(path));
  return {
    name: task.name,
    target: suite.setup.ecosystem,
    requests: [request],
    isProgram: false,
    commit: { id: commit.id, commands: task.commands },
    start: (folder) => copyProject(commit.start, folder),
    install: () => suite.setup.runCommand({ sandbox, files: commit.before, signal }, "true"),
    testsDigest: () => digestOf(tests),
    score: (_step, { files }) => scoreChange(suite, tests, files),
    // The rest of a repository would hide any difference between the sides.
    measured: (files) =>
      new Map([...files].filter(([path]) => isChanged(files, path) || isChanged(commit.after, path))),
  };
}
