import { randomUUID } from "node:crypto";
import { mkdir, mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { InputError, MODEL_ROLES, messageOf } from "@planmesh/contracts";
import { modelSettings } from "@planmesh/model";
import { openSandbox, type Sandbox, type SandboxKind } from "@planmesh/sandbox";
import { type Environment, textSetting } from "@planmesh/settings";
import { budgetLimits } from "./agent/budget.ts";
import { erosionOf } from "./erosion.ts";
import { commitExercise, type Exercise, writtenExercise } from "./exercise.ts";
import { copyProject, readProject } from "./folders.ts";
import { stepName } from "./format.ts";
import { Claim, type Evaluation, RESULTS_VERSION, type SideName, type StepResult } from "./results.ts";
import { withRetries } from "./retries.ts";
import { checkBaseline, type Lineup, sideOf } from "./sides/choose.ts";
import { digestOf, loadStep, type StoredStep, saveStep, writeJson } from "./store.ts";
import { summarize } from "./summary.ts";

export interface EvaluationOptions extends Lineup {
  repeats: number;
  /** A folder of clones, by name, which stand in for the URLs of real commits. */
  repositories?: string | undefined;
  /** An absolute path. Steps that are finished there are not run again. */
  out: string;
  signal: AbortSignal;
  onProgress?: ((line: string) => void) | undefined;
}

/** One side's way through one task, once. */
interface Trial {
  task: Exercise;
  side: SideName;
  repeat: number;
}

function pathOf({ task, side, repeat }: Trial): string {
  return join(task.name, side, `repeat-${repeat}`);
}

function stepFolder({ out }: EvaluationOptions, trial: Trial, step: number): string {
  return join(out, pathOf(trial), `step-${step}`);
}

function conditionsOf(options: EvaluationOptions, { task, side }: Trial, step: number): Record<string, string> {
  const { environment, baseline, baselineCommand } = options;
  const outside = baselineCommand ?? (baseline === "built-in" ? undefined : baseline);
  return {
    "task text": digestOf([task.target, ...task.requests.slice(0, step), ...(task.commit ? [task.commit] : [])]),
    model: [...new Set(MODEL_ROLES.map((role) => modelSettings(environment, role).model))].join(", "),
    budget: JSON.stringify(budgetLimits(environment)),
    "baseline command": side === "baseline" && outside !== undefined ? digestOf(outside) : "",
  };
}

/** Recordings are named by task kind and component, so each trial needs a folder of its own. */
function environmentOf({ environment }: EvaluationOptions, trial: Trial): Environment {
  const folders = ["PLANMESH_RECORD", "PLANMESH_REPLAY"].flatMap((name) => {
    const folder = textSetting(environment, name);
    return folder === undefined ? [] : [[name, resolve(folder, pathOf(trial))] as const];
  });
  return { ...environment, ...Object.fromEntries(folders) };
}

/** The side works in a temporary folder, away from the hidden tests and from any repository around the results. */
async function attemptStep(
  options: EvaluationOptions,
  sandbox: Sandbox,
  trial: Trial,
  step: number,
  earlier: StoredStep | undefined,
): Promise<StoredStep> {
  const { signal } = options;
  const { task } = trial;
  const logFolder = stepFolder(options, trial, step);
  await withRetries(task.install, signal);
  await rm(logFolder, { recursive: true, force: true });
  await mkdir(logFolder, { recursive: true });
  const scratch = await mkdtemp(join(await realpath(tmpdir()), "planmesh-eval-"));
  try {
    const folder = join(scratch, task.name);
    await mkdir(folder);
    if (earlier) await copyProject(join(stepFolder(options, trial, step - 1), "project"), folder);
    else await task.start(folder);
    const startedMs = performance.now();
    const side = sideOf(options, trial.side, sandbox, task.isProgram);
    const claim = await side({
      name: task.name,
      target: task.target,
      requests: task.requests.slice(0, step),
      commands: task.commit?.commands,
      folder,
      entry: earlier?.claim.entry,
      logFolder,
      environment: environmentOf(options, trial),
      signal,
    });
    const seconds = Math.round(performance.now() - startedMs) / 1_000;
    await copyProject(folder, join(logFolder, "project"));
    const conditions = conditionsOf(options, trial, step);
    const stored = {
      version: RESULTS_VERSION,
      id: randomUUID(),
      after: earlier?.id,
      conditions,
      claim,
      seconds,
    } as const;
    await saveStep(logFolder, stored);
    return stored;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

async function runTrial(options: EvaluationOptions, sandbox: Sandbox, trial: Trial): Promise<StepResult[]> {
  const { signal, onProgress } = options;
  const { task, side, repeat } = trial;
  const results: StepResult[] = [];
  let earlier: StoredStep | undefined;
  const commit = task.commit?.id;
  for (let step = 1; step <= task.requests.length; step++) {
    signal.throwIfAborted();
    const folder = stepFolder(options, trial, step);
    const label = `${task.name}, ${stepName({ step, commit })}, ${side}, repeat ${repeat}`;
    let stored = await loadStep(folder, conditionsOf(options, trial, step));
    if (!stored || stored.after !== earlier?.id) {
      onProgress?.(`${label}: running`);
      stored = await attemptStep(options, sandbox, trial, step, earlier);
    }
    // Parsing orders the keys, so that a resumed evaluation writes the same text.
    const claim = Claim.parse(stored.claim);
    const { seconds } = stored;
    const digest = task.testsDigest(step);
    const files = await readProject(join(folder, "project"));
    if (stored.scored?.cases !== digest) {
      const score = await withRetries(() => task.score(step, { files, entry: claim.entry }), signal);
      stored.scored = { cases: digest, score };
    }
    stored.erosion ??= await erosionOf(task.measured(files), options.environment, signal);
    await saveStep(folder, stored);
    const erosion = stored.erosion ?? null;
    const hidden = stored.scored.score;
    const falseSuccess = claim.succeeded && hidden.passed < hidden.total;
    onProgress?.(`${label}: ${claim.succeeded ? "built" : "not built"}, ${hidden.passed}/${hidden.total} hidden tests`);
    results.push({ task: task.name, side, repeat, step, commit, ...claim, seconds, hidden, erosion, falseSuccess });
    earlier = stored;
  }
  return results;
}

/** Fetches each real commit and finds its tests, so that one which can't be scored is refused before anything is spent. */
async function exercisesOf(options: EvaluationOptions, sandbox: Sandbox, scratch: string): Promise<Exercise[]> {
  const exercises: Exercise[] = [];
  for (const task of options.tasks) {
    const place = { ...options, sandbox };
    if ("steps" in task) exercises.push(writtenExercise(task, place));
    else {
      options.onProgress?.(`${task.name}: finding the commit's tests`);
      exercises.push(await commitExercise(task, await mkdtemp(join(scratch, "commit-")), place));
    }
  }
  return exercises;
}

/** Runs one step at a time, so that no side's time holds another's load, and keeps each in `out` as it ends. */
export async function runEvaluation(options: EvaluationOptions): Promise<Evaluation> {
  const { sides, repeats, out, environment } = options;
  checkBaseline(options);
  await mkdir(out, { recursive: true }).catch((error: unknown) => {
    throw new InputError(`The results can't be kept in ${out}. Choose another --out. ${messageOf(error)}`);
  });
  const kind = textSetting(environment, "PLANMESH_SANDBOX") as SandboxKind | undefined;
  const sandbox = await openSandbox({ kind, environment });
  const scratch = await mkdtemp(join(tmpdir(), "planmesh-eval-"));
  try {
    const tasks = await exercisesOf(options, sandbox, scratch);
    const trials = Array.from({ length: repeats }, (_, index) => index + 1).flatMap((repeat) =>
      tasks.flatMap((task) => sides.map((side) => ({ task, side, repeat }))),
    );
    // Results that don't fit are refused before anything is spent.
    for (const trial of trials) {
      for (let step = 1; step <= trial.task.requests.length; step++) {
        await loadStep(stepFolder(options, trial, step), conditionsOf(options, trial, step));
      }
    }
    const steps: StepResult[] = [];
    for (const trial of trials) steps.push(...(await runTrial(options, sandbox, trial)));
    const evaluation = summarize(steps, repeats);
    await writeJson(join(out, "results.json"), evaluation);
    return evaluation;
  } finally {
    await rm(scratch, { recursive: true, force: true });
    await sandbox.close();
  }
}
