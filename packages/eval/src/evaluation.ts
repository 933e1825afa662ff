import { randomUUID } from "node:crypto";
import { mkdir, mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { InputError, MODEL_ROLES, messageOf } from "@planmesh/contracts";
import { modelSettings } from "@planmesh/model";
import { openSandbox, type Sandbox, type SandboxKind } from "@planmesh/sandbox";
import { type Environment, textSetting } from "@planmesh/settings";
import { prepareProject } from "@planmesh/verify";
import { agentSide } from "./agent/agent.ts";
import { budgetLimits } from "./agent/budget.ts";
import { copyProject, readProject } from "./folders.ts";
import { stepName } from "./format.ts";
import { scoreSolution } from "./hidden/score.ts";
import { Claim, type Evaluation, RESULTS_VERSION, type SideName, type StepResult } from "./results.ts";
import { withRetries } from "./retries.ts";
import { outsideSide } from "./sides/outside.ts";
import { planmeshSide } from "./sides/planmesh.ts";
import type { Contestant } from "./sides/side.ts";
import { digestOf, loadStep, type StoredStep, saveStep, writeJson } from "./store.ts";
import { summarize } from "./summary.ts";
import { projectOf, type Task } from "./task.ts";

export interface EvaluationOptions {
  tasks: readonly Task[];
  sides: readonly SideName[];
  repeats: number;
  /** A shell command that stands in for the built-in baseline. */
  baselineCommand?: string | undefined;
  /** An absolute path. Steps that are finished there are not run again. */
  out: string;
  /** The command that starts planmesh. */
  self: readonly string[];
  environment: Environment;
  signal: AbortSignal;
  onProgress?: ((line: string) => void) | undefined;
}

/** One side's way through one task, once. */
interface Trial {
  task: Task;
  side: SideName;
  repeat: number;
}

function pathOf({ task, side, repeat }: Trial): string {
  return join(task.name, side, `repeat-${repeat}`);
}

function stepFolder({ out }: EvaluationOptions, trial: Trial, step: number): string {
  return join(out, pathOf(trial), `step-${step}`);
}

function requestsOf(task: Task, step: number): string[] {
  return task.steps.slice(0, step).map(({ request }) => request);
}

function conditionsOf(options: EvaluationOptions, { task, side }: Trial, step: number): Record<string, string> {
  const { environment, baselineCommand } = options;
  return {
    "task text": digestOf([task.target, ...requestsOf(task, step)]),
    model: [...new Set(MODEL_ROLES.map((role) => modelSettings(environment, role).model))].join(", "),
    budget: JSON.stringify(budgetLimits(environment)),
    "baseline command": side === "baseline" && baselineCommand !== undefined ? digestOf(baselineCommand) : "",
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

function sideOf({ self, baselineCommand }: EvaluationOptions, sandbox: Sandbox, { task, side }: Trial): Contestant {
  if (side === "planmesh") return planmeshSide(self);
  if (baselineCommand !== undefined) return outsideSide(baselineCommand);
  const isProgram = task.steps[0]?.cases.some((each) => "commands" in each) ?? false;
  return agentSide(sandbox, isProgram);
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
  // Neither side's time should hold the first install of the target's tools.
  await withRetries(() => prepareProject(sandbox, projectOf(task), new Map(), signal), signal);
  await rm(logFolder, { recursive: true, force: true });
  await mkdir(logFolder, { recursive: true });
  const scratch = await mkdtemp(join(await realpath(tmpdir()), "planmesh-eval-"));
  try {
    const folder = join(scratch, task.name);
    await mkdir(folder);
    if (earlier) await copyProject(join(stepFolder(options, trial, step - 1), "project"), folder);
    const startedMs = performance.now();
    const claim = await sideOf(
      options,
      sandbox,
      trial,
    )({
      name: task.name,
      target: task.target,
      requests: requestsOf(task, step),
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
  for (const [index, { cases }] of task.steps.entries()) {
    signal.throwIfAborted();
    const step = index + 1;
    const folder = stepFolder(options, trial, step);
    const label = `${task.name}, ${stepName(step)}, ${side}, repeat ${repeat}`;
    let stored = await loadStep(folder, conditionsOf(options, trial, step));
    if (!stored || stored.after !== earlier?.id) {
      onProgress?.(`${label}: running`);
      stored = await attemptStep(options, sandbox, trial, step, earlier);
    }
    // Parsing orders the keys, so that a resumed evaluation writes the same text.
    const claim = Claim.parse(stored.claim);
    const { seconds } = stored;
    const digest = digestOf([task.module, cases]);
    if (stored.scored?.cases !== digest) {
      const solution = { files: await readProject(join(folder, "project")), entry: claim.entry };
      const score = await withRetries(() => scoreSolution(sandbox, task, cases, solution, signal), signal);
      stored.scored = { cases: digest, score };
      await saveStep(folder, stored);
    }
    const hidden = stored.scored.score;
    const falseSuccess = claim.succeeded && hidden.passed < hidden.total;
    onProgress?.(`${label}: ${claim.succeeded ? "built" : "not built"}, ${hidden.passed}/${hidden.total} hidden tests`);
    results.push({ task: task.name, side, repeat, step, ...claim, seconds, hidden, falseSuccess });
    earlier = stored;
  }
  return results;
}

/** Runs one step at a time, so that no side's time holds another's load, and keeps each in `out` as it ends. */
export async function runEvaluation(options: EvaluationOptions): Promise<Evaluation> {
  const { tasks, sides, repeats, out, environment } = options;
  const trials = Array.from({ length: repeats }, (_, index) => index + 1).flatMap((repeat) =>
    tasks.flatMap((task) => sides.map((side) => ({ task, side, repeat }))),
  );
  // Results that don't fit are refused before anything is spent.
  for (const trial of trials) {
    for (let step = 1; step <= trial.task.steps.length; step++) {
      await loadStep(stepFolder(options, trial, step), conditionsOf(options, trial, step));
    }
  }
  await mkdir(out, { recursive: true }).catch((error: unknown) => {
    throw new InputError(`The results can't be kept in ${out}. Choose another --out. ${messageOf(error)}`);
  });
  const kind = textSetting(environment, "PLANMESH_SANDBOX") as SandboxKind | undefined;
  const sandbox = await openSandbox({ kind, environment });
  try {
    const steps: StepResult[] = [];
    for (const trial of trials) steps.push(...(await runTrial(options, sandbox, trial)));
    const evaluation = summarize(steps, repeats);
    await writeJson(join(out, "results.json"), evaluation);
    return evaluation;
  } finally {
    await sandbox.close();
  }
}
