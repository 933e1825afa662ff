import { join, resolve } from "node:path";
import { InputError } from "@planmesh/contracts";
import { commitTask, findTasks, formatEvaluation, runEvaluation, SIDES } from "@planmesh/eval";
import { requireModels, withModel } from "@planmesh/host/model";
import { PACKAGE_ROOT } from "@planmesh/host/request";
import type { Context } from "../context.ts";

const MAX_REPEATS = 100;

/** The tasks that are named, and the commit that the flags describe. */
async function tasksOf({ options, cwd }: Context, names: string[]) {
  const { commit, repository, request, install, test, check: checks } = options;
  const named = () => findTasks(names, cwd, join(PACKAGE_ROOT, "examples", "tasks"));
  if (commit !== undefined) {
    const task = commitTask(
      { commit, repository: repository ?? ".", request, commands: { install, test, checks } },
      cwd,
    );
    return [...(names.length > 0 ? await named() : []), task];
  }
  if ([repository, request, install, test, checks].every((flag) => flag === undefined)) return named();
  throw new InputError("--repository, --request, --install, --test and --check describe a real commit. Add --commit.");
}

async function measure(context: Context, names: string[]): Promise<void> {
  const { options: flags, environment, cwd, signal, output, notify } = context;
  const { side = "both", repeats = 1, baseline, baselineCommand } = flags;
  const self = [process.execPath, join(PACKAGE_ROOT, "dist", "planmesh.js")];
  const sides = SIDES.filter((name) => side === name || side === "both");
  if (!Number.isInteger(repeats) || repeats < 1 || repeats > MAX_REPEATS) {
    throw new InputError(`--repeats is a whole number from 1 to ${MAX_REPEATS}.`);
  }
  if (baselineCommand?.trim() === "") throw new InputError("--baseline-command is empty. Give a shell command.");
  const tasks = await tasksOf(context, names);
  const repositories = flags.repositories && resolve(cwd, flags.repositories);
  if (side !== "baseline" || baselineCommand === undefined) requireModels(environment);

  const out = resolve(cwd, flags.out ?? join(".planmesh", "eval", new Date().toISOString().replaceAll(/[:.]/g, "-")));
  notify(`Results are kept in ${out}`);
  try {
    const lineup = { tasks, sides, baseline, baselineCommand, self, environment };
    const result = await runEvaluation({ ...lineup, repeats, repositories, out, signal, onProgress: notify });
    output.answer(result, () => [formatEvaluation(result).trimEnd()]);
  } catch (error) {
    notify(`The evaluation stopped. Finished steps are kept; to continue, run it again with --out ${out}`);
    throw error;
  }
}

/** Gives 0 once every step is measured, whatever the scores. */
export function evaluate(context: Context, names: string[]): Promise<void> {
  return withModel(context, (served) => measure(served, names));
}
