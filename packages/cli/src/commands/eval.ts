import { join, resolve } from "node:path";
import { InputError } from "@planmesh/contracts";
import { findTasks, formatEvaluation, runEvaluation, SIDES } from "@planmesh/eval";
import { requireModels } from "@planmesh/model";
import { type Context, PACKAGE_ROOT } from "../context.ts";
import { EXIT } from "../exit.ts";
import { withModel } from "../system/local-model.ts";

const MAX_REPEATS = 100;

async function measure(context: Context, names: string[]): Promise<number> {
  const { flags, environment, cwd, signal, output } = context;
  const { side = "both", repeats = 1, baselineCommand } = flags;
  const self = [process.execPath, join(PACKAGE_ROOT, "dist", "planmesh.js")];
  const tell = (line: string): void => output.tell(line);
  const sides = SIDES.filter((name) => side === name || side === "both");
  if (!Number.isInteger(repeats) || repeats < 1 || repeats > MAX_REPEATS) {
    throw new InputError(`--repeats is a whole number from 1 to ${MAX_REPEATS}.`);
  }
  if (baselineCommand?.trim() === "") throw new InputError("--baseline-command is empty. Give a shell command.");
  const tasks = await findTasks(names, cwd, join(PACKAGE_ROOT, "examples", "tasks"));
  if (side !== "baseline" || baselineCommand === undefined) requireModels(environment);

  const out = resolve(cwd, flags.out ?? join(".planmesh", "eval", new Date().toISOString().replaceAll(/[:.]/g, "-")));
  tell(`Results are kept in ${out}`);
  try {
    const options = { tasks, sides, repeats, baselineCommand, out, self, environment, signal, onProgress: tell };
    const result = await runEvaluation(options);
    output.answer(result, () => [formatEvaluation(result).trimEnd()]);
    return EXIT.done;
  } catch (error) {
    tell(`The evaluation stopped. Finished steps are kept; to continue, run it again with --out ${out}`);
    throw error;
  }
}

/** Gives 0 once every step is measured, whatever the scores. */
export function evaluate(context: Context, names: string[]): Promise<number> {
  return withModel(context, (served) => measure(served, names));
}
