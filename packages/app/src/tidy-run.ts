import { isSplittable } from "@planmesh/code-map/moving";
import type { Graph, Spending } from "@planmesh/contracts";
import { historyOf, Journal, readRepository } from "@planmesh/repository";
import { runOn, runToContinue } from "./new-run.ts";
import type { Outcome, Tidied } from "./outcome.ts";
import { givenCommands, plainRepository, readProject } from "./project.ts";
import type { Request } from "./request.ts";
import type { Runs } from "./run.ts";
import { type Job, splitJob } from "./tidy-jobs.ts";

/** Declarations that are their own code, and the user's own modules, are not Planmesh's to rewrite. */
export function writableIn(graph: Graph | undefined): (path: string) => boolean {
  const kept = Object.values(graph?.components ?? {}).flatMap(({ owner, kind, files }) =>
    owner === "user" || kind ? files : [],
  );
  const given = [...(graph?.inputs ?? []), ...(graph?.acceptance ?? [])];
  return (path) => !kept.includes(path) && !given.some((it) => `${path}/`.startsWith(`${it}/`));
}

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

/** Whether the work is all in the working tree. A backlog that goes on would have to be pushed again after a split. */
function isInTree({ options }: Request, outcome: Extract<Outcome, { kind: "delivered" | "backlog" }>): boolean {
  if (outcome.kind === "delivered") return !outcome.delivered.onto;
  return outcome.view?.status === "succeeded" && !options.branch && !options.dryRun;
}

/** After a delivery to a built project, splits each module that the run has left over its limit, as a commit of its own. */
export async function splitOvergrown(given: Request, runs: Runs, outcome: Outcome): Promise<Outcome> {
  if (outcome.kind !== "delivered" && outcome.kind !== "backlog") return outcome;
  if (!outcome.view || !outcome.shape?.long.length || !isInTree(given, outcome) || plainRepository(given.folder))
    return outcome;
  const { graph, assessment } = await readProject(given);
  if (!assessment.upToDate) return outcome;
  const owned = new Set(Object.values(graph.components).flatMap(({ files }) => files));
  const aside: Request = { ...given, openProgress: (view) => given.openProgress(view, true) };
  let request = afterSpending(aside, outcome.view.spending);
  const splits: Tidied[] = [];
  for (const path of outcome.shape.long.filter((it) => owned.has(it) && isSplittable(it)).filter(writableIn(graph))) {
    const [now, job] = [request, splitJob(path)];
    if (!now || given.signal.aborted) break;
    const { outcome: _outcome, ...split } = await settle(now, runs, job, () => runJob(now, runs, job));
    splits.push(split);
    request = afterSpending(now, split.spending);
  }
  return { ...outcome, splits };
}
