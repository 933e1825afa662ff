import { readHealth } from "@planmesh/app/health";
import type { Context } from "../context.ts";
import { healthLines, tidyingLines } from "../display/health.ts";
import { EXIT } from "../exit.ts";

export async function health(context: Context): Promise<void> {
  const found = await readHealth(context);
  context.output.answer(found, () => healthLines(found));
}

const STOPS = { budget: EXIT.budget, configuration: EXIT.usage, interrupted: EXIT.interrupted };

export async function tidy(context: Context, [id]: string[]): Promise<number> {
  const { output, options } = context;
  const quiet: Context = { ...context, openProgress: (view) => context.openProgress(view, true) };
  const tidying = await (await import("@planmesh/app/tidy")).tidy(quiet, id);
  const { jobs, stopped } = tidying;
  // The events of its runs come first, one to a line.
  if (output.isJson) output.json(tidying, jobs.length > 0 ? 0 : 2);
  else output.print(...tidyingLines(tidying, Boolean(options.dryRun)));
  if (stopped) return STOPS[stopped];
  if (jobs.length > 0 && jobs.every(({ failure }) => failure)) return EXIT.failed;
  return jobs.some(({ failure, evidence }) => failure || evidence?.unchecked.length) ? EXIT.partial : EXIT.done;
}
