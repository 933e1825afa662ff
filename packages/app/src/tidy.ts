import { relative, resolve } from "node:path";
import type { Health } from "@planmesh/code-map/measures";
import { type Graph, InputError } from "@planmesh/contracts";
import { didYouMean, isWithin } from "@planmesh/graph";
import { readHealth } from "./health.ts";
import type { Tidied } from "./outcome.ts";
import { plainRepository, readProject, stalenessOf } from "./project.ts";
import { commandLine, type Request } from "./request.ts";
import { type Runs, withRuns } from "./run.ts";
import { type Job, jobsFor } from "./tidy-jobs.ts";
import { afterSpending, runJob, settle } from "./tidy-run.ts";
import { withTurn } from "./turns.ts";

export interface Tidying {
  /** What was over the limits at the start. */
  planned: Pick<Job, "action" | "files" | "text">[];
  jobs: Tidied[];
  before: Health["figures"];
  after: Health["figures"];
  limits: Health["limits"];
  /** Why jobs were left untried. */
  stopped?: "budget" | "configuration" | "interrupted" | undefined;
}

async function builtGraph(request: Request): Promise<Graph | undefined> {
  if (plainRepository(request.folder)) return undefined;
  const project = await readProject(request);
  if (stalenessOf(project).components.every(({ action }) => action !== "write")) return project.graph;
  throw new InputError(`The code is behind its graph. First run: ${commandLine(request, "build")}`);
}

/** The files and folders that an id stands for: a component's, or a path from here or from the top. */
function scopeOf({ folder, cwd }: Request, id: string, graph: Graph | undefined, { modules }: Health): string[] {
  const components = graph?.components ?? {};
  if (Object.hasOwn(components, id)) return [...(components[id]?.files ?? [])];
  const paths = modules.map(({ path }) => path);
  const found = [cwd, folder]
    .map((base) => relative(folder, resolve(base, id)))
    .find((path) => path === "" || paths.some((it) => isWithin(it, [path])));
  if (found !== undefined) return found ? [found] : paths;
  throw new InputError(
    `"${id}" names no component, module or folder of modules.${didYouMean(id, [...Object.keys(components), ...paths])}`,
  );
}

function stopOf({ outcome }: Awaited<ReturnType<typeof settle>>): Tidying["stopped"] {
  const reason = outcome.kind === "paused" ? outcome.view.pause?.reason : outcome.kind;
  if (outcome.kind === "failed" && outcome.view.failure?.cause === "input") return "configuration";
  return reason === "budget" || reason === "configuration" || reason === "interrupted" ? reason : undefined;
}

/** The repository is measured again after each commit, since a split moves what the next job is about. */
async function work(
  given: Request,
  runs: Runs,
  start: Health,
  scope: string[] | undefined,
  graph: Graph | undefined,
): Promise<Pick<Tidying, "jobs" | "after" | "stopped">> {
  const known = new Set(start.modules.map(({ path }) => path));
  const wanted = (path: string): boolean => !scope || isWithin(path, scope) || !known.has(path);
  const [tried, jobs] = [new Set<string>(), [] as Tidied[]];
  let [health, request]: [Health, Request | undefined] = [start, given];
  let stopped: Tidying["stopped"];
  while (!stopped) {
    const [job] = jobsFor(health, wanted, graph, tried);
    const now: Request | undefined = request;
    if (!job) break;
    if (!now) return { jobs, after: health.figures, stopped: "budget" };
    for (const aim of job.aims) tried.add(aim);
    const settled = await settle(now, runs, job, () => runJob(now, runs, job));
    const { outcome: _outcome, ...tidied } = settled;
    jobs.push(tidied);
    // A part is as the model chose it, and is not split again.
    if (job.action === "split") for (const path of tidied.shape?.long ?? []) tried.add(path);
    [request, stopped] = [afterSpending(now, tidied.spending), stopOf(settled)];
    if (!tidied.failure) health = await readHealth(given);
  }
  return { jobs, after: health.figures, stopped };
}

/** Splits and simplifies what is over the limits: all of it, or what `id` names. Each job is a commit of its own. */
export function tidy(request: Request, id: string | undefined): Promise<Tidying> {
  return withTurn(request, async () => {
    const health = await readHealth(request);
    const graph = await builtGraph(request);
    const scope = id === undefined ? undefined : scopeOf(request, id, graph, health);
    const planned = jobsFor(health, (path) => !scope || isWithin(path, scope), graph);
    const { figures, limits } = health;
    const idle = {
      planned: planned.map(({ aims: _aims, ...job }) => job),
      jobs: [],
      before: figures,
      after: figures,
      limits,
    };
    if (planned.length === 0 || request.options.dryRun) return idle;
    const done = await withRuns(request, { needsModel: true }, (ready, runs) =>
      work(ready, runs, health, scope, graph),
    );
    return { ...idle, ...done };
  });
}
