import type { Spending } from "@planmesh/contracts";
import { Git, Journal } from "@planmesh/repository";
import { readHealth } from "./health.ts";
import type { Outcome, Tidied } from "./outcome.ts";
import { plainRepository, readProject } from "./project.ts";
import type { Request } from "./request.ts";
import { type Runs, withRuns } from "./run.ts";
import { splitJob, splittableIn } from "./tidy-jobs.ts";
import { afterSpending, runJob, settle } from "./tidy-run.ts";
import { withTurn } from "./turns.ts";

// In a built project, each module that a command has left over its limit is then split, as a commit of its own.

async function toSplit(request: Request, long: readonly string[]): Promise<string[]> {
  if (long.length === 0 || plainRepository(request.folder)) return [];
  const { graph, assessment } = await readProject(request);
  const owned = new Set(Object.values(graph.components).flatMap(({ files }) => files));
  return assessment.upToDate ? long.filter((path) => owned.has(path)).filter(splittableIn(graph)) : [];
}

async function splitEach(given: Request, runs: Runs, paths: readonly string[], spent: Spending): Promise<Tidied[]> {
  const aside: Request = { ...given, openProgress: (view) => given.openProgress(view, true) };
  let request = afterSpending(aside, spent);
  const splits: Tidied[] = [];
  for (const path of paths) {
    const [now, job] = [request, splitJob(path)];
    if (!now || given.signal.aborted) break;
    const { outcome: _outcome, ...split } = await settle(now, runs, job, () => runJob(now, runs, job));
    splits.push(split);
    request = afterSpending(now, split.spending);
  }
  return splits;
}

export async function splitAfterRun(request: Request, runs: Runs, outcome: Outcome): Promise<Outcome> {
  if (outcome.kind !== "delivered" || outcome.delivered.onto) return outcome;
  const paths = await toSplit(request, outcome.shape?.long ?? []);
  if (paths.length === 0) return outcome;
  return { ...outcome, splits: await splitEach(request, runs, paths, outcome.view.spending) };
}

async function longModulesOf(request: Request, commits: readonly string[]): Promise<string[]> {
  const words = ["diff-tree", "--stdin", "--no-commit-id", "-r", "--name-only", "--relative", "-z"];
  const written = await new Git(request.folder).run(words, commits.map((commit) => `${commit}\n`).join(""));
  const [paths, { modules, limits }] = [new Set(written.split("\0")), await readHealth(request)];
  return modules.flatMap(({ path, lines }) => (lines > limits.lines && paths.has(path) ? path : []));
}

/** Only once the backlog has ended, since another run would cancel it. */
export async function splitAfterBacklog(given: Request, outcome: Outcome): Promise<Outcome> {
  if (outcome.kind !== "backlog" || !outcome.view || plainRepository(given.folder)) return outcome;
  const { rows, view } = outcome;
  const commits = rows.flatMap(({ commit }) => commit ?? []);
  return withTurn(given, async () => {
    const last = new Journal(given.folder).last();
    if (!last?.closed || last.onto || last.planOnly || commits.length === 0) return outcome;
    const paths = await toSplit(given, await longModulesOf(given, commits));
    if (paths.length === 0) return outcome;
    const splits = await withRuns(given, { needsModel: false }, (request, runs) =>
      splitEach(request, runs, paths, view.spending),
    );
    return { ...outcome, splits };
  });
}
