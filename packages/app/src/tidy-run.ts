import type { Spending } from "@planmesh/contracts";
import { historyOf, Journal, readRepository } from "@planmesh/repository";
import { runOn, runToContinue } from "./new-run.ts";
import type { Outcome, Tidied } from "./outcome.ts";
import { givenCommands, plainRepository, readProject } from "./project.ts";
import type { Request } from "./request.ts";
import type { Runs } from "./run.ts";
import type { Job } from "./tidy-jobs.ts";

/** The request with what is left of its budget. Nothing if that is spent. */
export function afterSpending(request: Request, { inputTokens, outputTokens, costUsd }: Spending): Request | undefined {
  const spent = { PLANMESH_MAX_TOKENS: inputTokens + outputTokens, PLANMESH_MAX_COST: costUsd ?? 0 };
  const left = Object.entries(spent).flatMap(([name, amount]) => {
    const budget = request.environment[name];
    return budget ? [[name, Number(budget) - amount] as const] : [];
  });
  if (left.some(([, amount]) => amount < 1e-9)) return undefined;
  const budgets = Object.fromEntries(left.map(([name, amount]) => [name, String(amount)]));
  return { ...request, environment: { ...request.environment, ...budgets } };
}

export async function runJob(given: Request, runs: Runs, { action, files, text }: Job): Promise<Outcome> {
  const options = { ...given.options, yes: true, input: undefined, acceptance: undefined };
  const request = { ...given, options };
  const repository = plainRepository(request.folder) && (await readRepository(request.folder));
  const project = repository ?? (await readProject(request));
  const commands = givenCommands(request);
  const asked = { change: { text }, tidy: { action, files }, ...(commands && { commands }) };
  const about = { name: repository?.name, history: repository?.history ?? (await historyOf(request.folder)) };
  const fresh = await runOn(request, project, asked, about);
  return runs.run(request, { continued: await runToContinue(request, { project, fresh }), needsModel: true, fresh });
}

function failureOf(outcome: Outcome): string {
  if (outcome.kind === "blocked") return `It waits on the branch ${outcome.delivered.branch}.`;
  return ("view" in outcome && (outcome.view?.failure?.reason ?? outcome.view?.pause?.message)) || "It was stopped.";
}

/** How a job came out. A run that made no commit is given up, and the folder's last run is again the one before it. */
export async function settle(
  request: Request,
  runs: Runs,
  job: Job,
  run: () => Promise<Outcome>,
): Promise<Tidied & { outcome: Outcome }> {
  const journal = new Journal(request.folder);
  const before = journal.last();
  const outcome = await run();
  const about = { action: job.action, path: job.files[0] as string, outcome };
  if (outcome.kind === "delivered") {
    const { view, delivered, shape } = outcome;
    const [subject] = view.result?.commitMessage.split("\n") ?? [];
    const evidence = view.result?.evidence;
    return { ...about, run: view.run, spending: view.spending, commit: delivered.commit, subject, shape, evidence };
  }
  if (!("view" in outcome && outcome.view)) throw new Error(`A run came out as ${outcome.kind}.`);
  const { run: name, status, spending } = outcome.view;
  if (status === "paused" || status === "running") await runs.cancel(name);
  const last = journal.last();
  if (last && outcome.kind !== "blocked") await journal.remember(before?.closed ? before : { ...last, closed: true });
  return { ...about, run: name, spending, failure: failureOf(outcome) };
}
