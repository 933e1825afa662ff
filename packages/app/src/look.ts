import { applyEvent, type ComponentView, emptyView, type RunView } from "@planmesh/client/view";
import {
  addSpending,
  type Component,
  InputError,
  NO_SPENDING,
  type Report,
  type RunEvent,
  type RunStatus,
} from "@planmesh/contracts";
import { didYouMean } from "@planmesh/graph";
import { holdingCommand, withSystem } from "@planmesh/host/system";
import { hasProject, Journal, readGraph } from "@planmesh/repository";
import { plainRepository, projectReport, type Staleness, stalenessOf, withProject, withScreenshot } from "./project.ts";
import type { Request } from "./request.ts";
import { withTurn } from "./turns.ts";

// Without a run's name these read the folder alone, and start no server.

function viewOf(events: readonly RunEvent[]): RunView {
  return events.reduce(applyEvent, emptyView(events[0]?.correlationid ?? ""));
}

function fetchView(request: Request, run: string): Promise<RunView> {
  return withSystem(request, "joining", async ({ client }) => {
    const view = emptyView(run);
    for (let last = 1; view.sequence < last; ) {
      const page = await client.query("events", { run, after: view.sequence });
      page.events.reduce(applyEvent, view);
      last = page.last;
    }
    return view;
  });
}

async function lastView(request: Request): Promise<RunView | undefined> {
  const journal = new Journal(request.folder);
  const last = journal.last();
  if (last && !last.closed && request.environment.NATS_URL) return fetchView(request, last.run);
  const events = last ? journal.events(last.run) : [];
  return events.length > 0 ? viewOf(events) : undefined;
}

export interface Status {
  view: RunView | undefined;
  status: RunStatus | "interrupted" | undefined;
  project?: Staleness;
  waiting?: { branch: string; unrelated: boolean };
}

export async function statusOf(request: Request, named: string | undefined): Promise<Status> {
  const { folder, environment } = request;
  const view = await (named ? fetchView(request, named) : lastView(request));
  if (named) return { view, status: view?.status };
  const isProject = (!view || hasProject(folder)) && !plainRepository(folder);
  const project = isProject ? await withProject(request, async (it) => stalenessOf(it)) : undefined;
  const interrupted = view?.status === "running" && !environment.NATS_URL && !(await holdingCommand(request));
  const waiting = await new Journal(folder).waitingBranch();
  return { view, status: interrupted ? "interrupted" : view?.status, project, waiting };
}

type ShownGraph = { root?: string; changes?: string[]; components: Record<string, Component> };

/** The folder's graph, written or read from its code; or, for a named run and for a first build under way, that run's. */
export async function graphOf(request: Request): Promise<{ graph: ShownGraph; view?: RunView }> {
  const { options, folder } = request;
  const last = new Journal(folder).last();
  const isFirstBuild = !hasProject(folder) && !last?.change && !last?.backlog;
  const view = await (options.run ? fetchView(request, options.run) : isFirstBuild ? lastView(request) : undefined);
  if (!view) {
    return withTurn<{ graph: ShownGraph }>(request, async () =>
      plainRepository(folder)
        ? { graph: await (await import("./modules.ts")).readModules(request) }
        : readGraph(folder),
    );
  }
  const components = Object.fromEntries([...view.components].map(([id, { contract }]) => [id, contract]));
  return { graph: { ...view.plan, components }, view };
}

/** A component's contract, and its part in each run on record that has an event which `matters`. */
export async function historyOf(
  request: Request,
  id: string,
  matters: (event: RunEvent) => unknown,
): Promise<{ contract: Component; runs: (ComponentView & { run: string })[] }> {
  const { graph, view } = await graphOf(request);
  const runs = (view ? [view] : new Journal(request.folder).history().map(viewOf)).flatMap(({ run, components }) => {
    const found = components.get(id);
    return found?.story.some(matters) ? [{ run, ...found }] : [];
  });
  const ids = Object.keys(graph.components);
  const contract = ids.includes(id) ? graph.components[id] : runs.at(-1)?.contract;
  if (!contract) throw new InputError(`There is no component "${id}".${didYouMean(id, ids)}`);
  return { contract, runs };
}

export async function reportOf(request: Request, named: string | undefined): Promise<Report> {
  const report = await findReport(request, named);
  return named ? report : withScreenshot(request.folder, report);
}

function findReport(request: Request, named: string | undefined): Promise<Report> {
  const journal = new Journal(request.folder);
  // A run that was only pulled here is on record, and is not the folder's own.
  const latest = (): string | undefined => journal.last()?.run ?? journal.history().at(-1)?.[0]?.correlationid;
  const run = named ?? (plainRepository(request.folder) && latest());
  if (run) return withSystem(request, "joining", ({ client }) => client.query("report", { run }));
  const spent = journal.history().map((events) => viewOf(events).spending);
  return withProject(request, async (project) => projectReport(project, spent.reduce(addSpending, NO_SPENDING)));
}
