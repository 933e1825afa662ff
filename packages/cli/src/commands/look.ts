import { graphOf, historyOf, reportOf, statusOf } from "@planmesh/app/look";
import { continuingCommand, waitingNotice } from "@planmesh/app/project";
import { emptyView } from "@planmesh/client/view";
import { stringify } from "yaml";
import { type Context, commandLine } from "../context.ts";
import { DRAWINGS } from "../display/drawings.ts";
import { describeEvent } from "../display/events.ts";
import { frameOf } from "../display/frame.ts";
import type { Line } from "../display/output.ts";
import { reportLines } from "../display/report.ts";
import { staleLines, stoppedLines } from "../display/summary.ts";
import { describeSpending, indented } from "../display/words.ts";

export async function status(context: Context, [named]: string[]): Promise<void> {
  const { view, status, project, waiting } = await statusOf(context, named);
  const { components, queue, tasks: _tasks, lastFinishedTask: _last, ...run } = view ?? emptyView("");
  const states = Object.fromEntries([...components].map(([id, { state, detail }]) => [id, { state, detail }]));
  context.output.answer(
    {
      ...(view && { ...run, status, components: states }),
      ...(view?.kind === "project" && { queue: [...queue.values()] }),
      branch: waiting?.branch,
      project,
    },
    () => {
      const stale: Line[] = waiting ? [[["yellow", waitingNotice(waiting)]]] : project ? staleLines(project) : [];
      if (!view)
        return project ? stale : [`Nothing has run here. Ask for a change with: ${commandLine(context, 'change "…"')}`];
      const frame = frameOf(view, Infinity, status === "running" ? Date.now() : Date.parse(view.updatedAt ?? ""));
      if (view.kind === "project" && status !== "paused") {
        const left = `The backlog is unfinished. Continue it with: ${commandLine(context, "resume")}`;
        return [...frame, ...(status === "interrupted" ? ["", left] : [])];
      }
      if (status === "interrupted")
        return [
          ...frame,
          "",
          `Run ${view.run} was interrupted. Continue it with: ${commandLine(context, continuingCommand(context))}`,
        ];
      if (status === "succeeded")
        return [...frame, "", `Run ${view.run} succeeded${view.accepted ? ", and is accepted" : ""}.`, ...stale];
      return [...frame, ...stoppedLines(context, view)];
    },
  );
}

export async function graph(context: Context): Promise<void> {
  const { graph } = await graphOf(context);
  const { format = "tree" } = context.options;
  if (format === "json") return context.output.json(graph);
  context.output.answer(graph, () => DRAWINGS[format](new Map(Object.entries(graph.components)), graph.root));
}

export async function show(context: Context, [id = ""]: string[]): Promise<void> {
  const { contract, runs } = await historyOf(context, id, describeEvent);
  const history = runs.map(({ run, state, spending, story }) => ({ run, state, spending, events: story }));
  const unlessEmpty = (_key: unknown, value: unknown): unknown =>
    JSON.stringify(value)?.match(/^(""|\[]|{})$/) ? undefined : value;
  context.output.answer({ id, contract, history }, () => [
    [["bold", id]],
    indented(stringify(contract, unlessEmpty, { lineWidth: 0 })),
    ...(history.length === 0 ? ["", "No run of it is on record in this folder."] : []),
    ...history.flatMap(({ run, state, spending, events }): Line[] => [
      "",
      [["bold", `Run ${run}`], `: ${state}, ${describeSpending(spending)}`],
      ...events
        .map(describeEvent)
        .flatMap((it) => (it ? [`  ${it[0]}`, ...(it[1]?.trim() ? [indented(it[1], "      ")] : [])] : [])),
    ]),
  ]);
}

export async function report(context: Context, [run]: string[]): Promise<void> {
  const found = await reportOf(context, run);
  context.output.answer(found, () => reportLines(found));
}
