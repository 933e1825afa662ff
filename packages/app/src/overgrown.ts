import type { Outcome, Tidied } from "./outcome.ts";
import { plainRepository, readProject } from "./project.ts";
import type { Request } from "./request.ts";
import type { Runs } from "./run.ts";
import { splitJob, splittableIn } from "./tidy-jobs.ts";
import { afterSpending, runJob, settle } from "./tidy-run.ts";

/** Whether the work is all in the working tree. A backlog that goes on would have to be pushed again after a split. */
function isInTree({ options }: Request, outcome: Extract<Outcome, { kind: "delivered" | "backlog" }>): boolean {
  if (outcome.kind === "delivered") return !outcome.delivered.onto;
  return outcome.view?.status === "succeeded" && !options.branch && !options.dryRun;
}

async function toSplit(request: Request, long: readonly string[]): Promise<string[]> {
  if (long.length === 0 || plainRepository(request.folder)) return [];
  const { graph, assessment } = await readProject(request);
  const owned = new Set(Object.values(graph.components).flatMap(({ files }) => files));
  return assessment.upToDate ? long.filter((path) => owned.has(path)).filter(splittableIn(graph)) : [];
}

/** After a delivery to a built project, splits each module that it has left over its limit, as a commit of its own. */
export async function splitOvergrown(given: Request, runs: Runs, outcome: Outcome): Promise<Outcome> {
  if (outcome.kind !== "delivered" && outcome.kind !== "backlog") return outcome;
  if (!outcome.view || !isInTree(given, outcome)) return outcome;
  const aside: Request = { ...given, openProgress: (view) => given.openProgress(view, true) };
  let request = afterSpending(aside, outcome.view.spending);
  const splits: Tidied[] = [];
  for (const path of await toSplit(given, outcome.shape?.long ?? [])) {
    const [now, job] = [request, splitJob(path)];
    if (!now || given.signal.aborted) break;
    const { outcome: _outcome, ...split } = await settle(now, runs, job, () => runJob(now, runs, job));
    splits.push(split);
    request = afterSpending(now, split.spending);
  }
  return splits.length > 0 ? { ...outcome, splits } : outcome;
}
