import { applyEvent, emptyView, type RunView } from "@planmesh/client/view";
import { addSpending, type Component, InputError, NO_SPENDING, type RunEvent } from "@planmesh/contracts";
import { didYouMean } from "@planmesh/graph";
import { hasProject, Journal, readGraph, readWorkingCopy } from "@planmesh/repository";
import { findOwner } from "@planmesh/servers";
import { stringify } from "yaml";
import { type Context, commandLine } from "../context.ts";
import { DRAWINGS } from "../display/drawings.ts";
import { frameOf } from "../display/frame.ts";
import type { Line } from "../display/output.ts";
import { reportLines } from "../display/report.ts";
import { tell } from "../display/story.ts";
import { restLines } from "../display/summary.ts";
import { describeSpending, indented } from "../display/words.ts";
import { EXIT } from "../exit.ts";
import { projectReport, staleLines, staleness, waitingLine } from "../standing.ts";
import { withSystem } from "../system/system.ts";

// Without a run's name these read the folder alone, and start no server.

function viewOf(events: readonly RunEvent[]): RunView {
  return events.reduce(applyEvent, emptyView(events[0]?.correlationid ?? ""));
}

function fetchView(context: Context, run: string): Promise<RunView> {
  return withSystem(context, "joining", async ({ client }) => {
    const view = emptyView(run);
    for (let last = 1; view.sequence < last; ) {
      const page = await client.query("events", { run, after: view.sequence });
      page.events.reduce(applyEvent, view);
      last = page.last;
    }
    return view;
  });
}

async function lastView(context: Context): Promise<RunView | undefined> {
  const journal = new Journal(context.folder);
  const last = journal.last();
  if (last && !last.closed && context.environment.NATS_URL) return fetchView(context, last.run);
  const events = last ? journal.events(last.run) : [];
  return events.length > 0 ? viewOf(events) : undefined;
}

export async function status(context: Context, [named]: string[]): Promise<number> {
  const { folder, output, environment } = context;
  const view = named ? await fetchView(context, named) : await lastView(context);
  const project = !named && (!view || hasProject(folder)) ? staleness(await readWorkingCopy(folder)) : undefined;
  const unattended = !named && !environment.NATS_URL && !(await findOwner(new Journal(folder).folder));
  const state = view?.status === "running" && unattended ? "interrupted" : view?.status;
  const { components, tasks: _tasks, lastFinishedTask: _last, ...run } = view ?? emptyView("");
  const states = Object.fromEntries([...components].map(([id, { state, detail }]) => [id, { state, detail }]));
  const waiting = named ? undefined : await new Journal(folder).waitingBranch();
  output.answer(
    { ...(view && { ...run, status: state, components: states }), branch: waiting?.branch, project },
    () => {
      const stale = waiting ? [waitingLine(waiting)] : project ? staleLines(project) : [];
      if (!view) return stale;
      const frame = frameOf(
        view,
        Number.POSITIVE_INFINITY,
        state === "running" ? Date.now() : Date.parse(view.updatedAt ?? ""),
      );
      if (state === "interrupted")
        return [...frame, "", `Run ${view.run} was interrupted. Continue it with: ${commandLine(context, "build")}`];
      if (state === "succeeded")
        return [...frame, "", `Run ${view.run} succeeded${view.accepted ? ", and is accepted" : ""}.`, ...stale];
      return [...frame, ...restLines(context, view)];
    },
  );
  return EXIT.done;
}

/** The folder's graph; or, for a named run and for a first build under way, that run's. */
async function graphOf(
  context: Context,
): Promise<{ root: string; components: Map<string, Component>; whole: object; view?: RunView }> {
  const { flags, folder } = context;
  const view = flags.run
    ? await fetchView(context, flags.run)
    : hasProject(folder)
      ? undefined
      : await lastView(context);
  if (view) {
    const components = new Map([...view.components].map(([id, { contract }]) => [id, contract]));
    return {
      root: view.plan?.root ?? "",
      components,
      whole: { ...view.plan, components: Object.fromEntries(components) },
      view,
    };
  }
  const { graph: whole } = await readGraph(folder);
  return { root: whole.root, components: new Map(Object.entries(whole.components)), whole };
}

export async function graph(context: Context): Promise<number> {
  const { root, components, whole } = await graphOf(context);
  const { format = "tree" } = context.flags;
  if (format === "json") context.output.json(whole);
  else context.output.answer(whole, () => DRAWINGS[format as keyof typeof DRAWINGS](root, components));
  return EXIT.done;
}

export async function show(context: Context, [id = ""]: string[]): Promise<number> {
  const { components, view } = await graphOf(context);
  const views = view ? [view] : new Journal(context.folder).history().map(viewOf);
  const chapters = views.flatMap(({ run, components: inRun }) => {
    const found = inRun.get(id);
    return found?.story.some(tell) ? [{ run, ...found }] : [];
  });
  const contract = components.get(id) ?? chapters.at(-1)?.contract;
  if (!contract) throw new InputError(`There is no component "${id}".${didYouMean(id, [...components.keys()])}`);
  const history = chapters.map(({ run, state, spending, story }) => ({ run, state, spending, events: story }));
  context.output.answer({ id, contract, history }, () => [
    [["bold", id]],
    indented(
      stringify(contract, (_key, value) => (value === "" || JSON.stringify(value)?.length === 2 ? undefined : value), {
        lineWidth: 0,
      }),
    ),
    ...(history.length === 0 ? ["", "No run of it is on record in this folder."] : []),
    ...history.flatMap(({ run, state, spending, events }): Line[] => [
      "",
      [["bold", `Run ${run}`], `: ${state}, ${describeSpending(spending)}`],
      ...events
        .flatMap((event) => tell(event) ?? [])
        .flatMap(({ headline, detail }) => [`  ${headline}`, ...(detail?.trim() ? [indented(detail, "      ")] : [])]),
    ]),
  ]);
  return EXIT.done;
}

export async function report(context: Context, [run]: string[]): Promise<number> {
  const spent = (): typeof NO_SPENDING =>
    new Journal(context.folder)
      .history()
      .map((events) => viewOf(events).spending)
      .reduce(addSpending, NO_SPENDING);
  const found = run
    ? await withSystem(context, "joining", ({ client }) => client.query("report", { run }))
    : projectReport(await readWorkingCopy(context.folder), spent());
  context.output.answer(found, () => reportLines(found));
  return EXIT.done;
}
