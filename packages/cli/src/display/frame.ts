import {
  type ComponentView,
  countShownStates,
  type RunView,
  type ShownState,
  shownDetail,
  shownState,
  standingFault,
} from "@planmesh/client/view";
import type { ComponentState, TaskKind } from "@planmesh/contracts";
import type { Line, Span } from "./output.ts";
import { queueLines } from "./queue.ts";
import { type Row, treeRows } from "./tree.ts";
import { counted, describeSpending, duration, firstLine, MARKS } from "./words.ts";

const PROJECT_TASKS: Partial<Record<TaskKind, string>> = {
  plan: "planning",
  change: "planning the change",
  survey: "reading the repository",
  baseline: "running the tests as they are",
  prove: "proving the change",
  integrate: "testing changes together",
  "look-up": "looking something up",
  packages: "choosing packages",
  prepare: "preparing the toolchain",
  final: "running the whole suite",
};

const QUIET: readonly ComponentState[] = ["blocked", "waiting", "accepted"];

/** Where the tree is too tall, failures come first, then work in progress, then the rest. */
function fitting(view: RunView, rows: readonly Row[], room: number): Row[] {
  if (rows.length <= room) return [...rows];
  const urgency = ({ id }: Row): number => {
    const { state } = view.components.get(id) as ComponentView;
    return state === "failed" ? -2 : QUIET.indexOf(state);
  };
  const shown = new Set(rows.toSorted((a, b) => urgency(a) - urgency(b)).slice(0, Math.max(0, room - 1)));
  return rows.filter((row) => shown.has(row)).map(({ id }) => ({ id, branch: "" }));
}

function heading(view: RunView, now: number): Line {
  const open = [...view.tasks.values()].filter(({ id, finishedAt }) => !finishedAt && !view.faults.has(id));
  const doing =
    view.status === "running"
      ? [...new Set(open.flatMap(({ kind }) => PROJECT_TASKS[kind] ?? []))].join(", ")
      : view.status;
  const end = view.status === "running" ? now : Date.parse(view.updatedAt ?? "");
  const facts = [doing, duration(end - Date.parse(view.startedAt ?? "") || 0), describeSpending(view.spending)];
  return [
    ["bold", view.plan?.name ?? "planmesh"],
    ["dim", `  ${facts.filter(Boolean).join(" · ")}`],
  ];
}

/** The run in at most `height` lines. */
export function frameOf(view: RunView, height: number, now: number): Line[] {
  if (view.kind === "project") return [heading(view, now), ...queueLines(view, height - 1)];
  const contracts = new Map([...view.components].map(([id, { contract }]) => [id, contract]));
  const all = treeRows(view.plan?.root, contracts);
  const fault = standingFault(view)?.error;
  const rows = fitting(view, all, height - (fault ? 3 : 2));
  const intents = new Map(view.approved?.steps?.map(({ id }) => [id, contracts.get(id)?.purpose]));
  const width = Math.min(44, Math.max(0, ...rows.map(({ id, branch }) => branch.length + id.length)));
  const lines = rows.map(({ id, branch }): Line => {
    const component = view.components.get(id) as ComponentView;
    const [state, detail] = [shownState(view, component), shownDetail(view, component) || intents.get(id)];
    const [style] = MARKS[state];
    return [
      ["dim", branch],
      MARKS[state],
      ` ${id.padEnd(width - branch.length)}  `,
      [style, state],
      ["dim", detail ? ` ${firstLine(detail)}` : ""],
    ];
  });
  if (rows.length < all.length) lines.push([["dim", `  …and ${counted(all.length - rows.length, "more component")}`]]);
  const counts = countShownStates(view);
  const tally = Object.entries(MARKS).flatMap(([state, mark]): Span[] => {
    const count = counts.get(state as ShownState);
    return count ? [mark, ` ${count} ${state}  `] : [];
  });
  return [
    heading(view, now),
    ...lines,
    ...(tally.length > 0 ? [tally] : []),
    ...(fault ? [[["yellow", `! ${firstLine(fault)}`]] as Line] : []),
  ];
}
