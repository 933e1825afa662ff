import { join, resolve } from "node:path";
import { InputError } from "@planmesh/contracts";
import { findTasks, formatEvaluation, runEvaluation, SIDES } from "@planmesh/eval";
import { requireModels } from "@planmesh/model";
import type { Environment } from "@planmesh/settings";

const MAX_REPEATS = 100;

interface Flags {
  side?: string;
  repeats?: number;
  baselineCommand?: string;
  out?: string;
  json?: boolean;
}

interface Context {
  environment: Environment;
  cwd: string;
  packageRoot: string;
  /** The command that starts planmesh. */
  self: string[];
  signal: AbortSignal;
}

function tell(line: string): void {
  process.stderr.write(`${line}\n`);
}

/** Gives 0 once every step is measured, whatever the scores. */
export async function evaluate(names: string[], flags: Flags, context: Context): Promise<number> {
  const { side = "both", repeats = 1, baselineCommand, json } = flags;
  const { environment, cwd, packageRoot, self, signal } = context;
  const sides = SIDES.filter((name) => side === name || side === "both");
  if (sides.length === 0) throw new InputError(`--side is planmesh, baseline or both, not "${side}".`);
  if (!Number.isInteger(repeats) || repeats < 1 || repeats > MAX_REPEATS) {
    throw new InputError(`--repeats is a whole number from 1 to ${MAX_REPEATS}.`);
  }
  if (baselineCommand?.trim() === "") throw new InputError("--baseline-command is empty. Give a shell command.");
  const tasks = await findTasks(names, cwd, join(packageRoot, "examples", "tasks"));
  if (side !== "baseline" || baselineCommand === undefined) requireModels(environment);

  const out = resolve(cwd, flags.out ?? join(".planmesh", "eval", new Date().toISOString().replaceAll(/[:.]/g, "-")));
  tell(`Results are kept in ${out}`);
  try {
    const options = { tasks, sides, repeats, baselineCommand, out, self, environment, signal, onProgress: tell };
    const result = await runEvaluation(options);
    process.stdout.write(json ? `${JSON.stringify(result, null, 2)}\n` : formatEvaluation(result));
    return 0;
  } catch (error) {
    tell(`The evaluation stopped. Finished steps are kept; to continue, run it again with --out ${out}`);
    if (signal.aborted) return 130;
    throw error;
  }
}
