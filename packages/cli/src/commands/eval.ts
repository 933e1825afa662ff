import { join, resolve } from "node:path";
import { InputError } from "@planmesh/contracts";
import { findTasks, formatEvaluation, runEvaluation, SIDES } from "@planmesh/eval";
import { requireModels, withModel } from "@planmesh/host/model";
import { PACKAGE_ROOT } from "@planmesh/host/request";
import type { Context } from "../context.ts";

const MAX_REPEATS = 100;

async function measure(context: Context, names: string[]): Promise<void> {
  const { options: flags, environment, cwd, signal, output, notify } = context;
  const { side = "both", repeats = 1, baselineCommand } = flags;
  const self = [process.execPath, join(PACKAGE_ROOT, "dist", "planmesh.js")];
  const sides = SIDES.filter((name) => side === name || side === "both");
  if (!Number.isInteger(repeats) || repeats < 1 || repeats > MAX_REPEATS) {
    throw new InputError(`--repeats is a whole number from 1 to ${MAX_REPEATS}.`);
  }
  if (baselineCommand?.trim() === "") throw new InputError("--baseline-command is empty. Give a shell command.");
  const tasks = await findTasks(names, cwd, join(PACKAGE_ROOT, "examples", "tasks"));
  if (side !== "baseline" || baselineCommand === undefined) requireModels(environment);

  const out = resolve(cwd, flags.out ?? join(".planmesh", "eval", new Date().toISOString().replaceAll(/[:.]/g, "-")));
  notify(`Results are kept in ${out}`);
  try {
    const options = { tasks, sides, repeats, baselineCommand, out, self, environment, signal, onProgress: notify };
    const result = await runEvaluation(options);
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
