import type { BacklogRow, Outcome } from "@planmesh/app/outcome";
import type { Pulled } from "@planmesh/app/projects";
import type { RunView } from "@planmesh/client/view";
import { type ChangeState, isFinished, isUnderWay, type QueueEntry } from "@planmesh/contracts";
import { type Context, commandLine } from "../context.ts";
import { EXIT, PAUSE_EXITS } from "../exit.ts";
import { shapeLines, splitLines } from "./health.ts";
import type { Line, Span, Style } from "./output.ts";
import { blockedLines, costLine, listing, proposalLines } from "./summary.ts";
import { counted, firstLine, indented, MARKS } from "./words.ts";

type Backlog = Extract<Outcome, { kind: "backlog" }>;

const TITLE_WIDTH = 44;

const LOOKS: Record<ChangeState, readonly [style: Style, mark: string]> = {
  waiting: MARKS.waiting,
  planning: MARKS.planning,
  working: MARKS.writing,
  paused: MARKS.paused,
  queued: MARKS.reviewing,
  merging: MARKS.testing,
  landed: MARKS.accepted,
  failed: MARKS.failed,
  cancelled: MARKS.stopped,
};

const WAITS: Partial<Record<string, string>> = { questions: "waiting for an answer", approval: "waiting for approval" };

export function stateWords({ state, pause }: QueueEntry): string {
  return WAITS[pause ?? ""] ?? state;
}

function tableOf(rows: readonly (QueueEntry & Pick<BacklogRow, "commit" | "branch">)[]): Line[] {
  const width = Math.min(TITLE_WIDTH, Math.max(0, ...rows.map(({ title }) => title.length)));
  return rows.map((row): Line => {
    const { number, title, state, detail, commit, branch } = row;
    const cut = title.length > width ? `${title.slice(0, width - 1)}…` : title.padEnd(width);
    const where = branch ? ` on the branch ${branch}` : commit ? ` ${commit.slice(0, 7)}` : "";
    const look = LOOKS[state];
    return [
      look,
      ` ${String(number).padStart(3)}  ${cut}  `,
      [look[0], stateWords(row)],
      where,
      ["dim", detail && `  ${firstLine(detail)}`],
    ];
  });
}

/** A project's changes in at most `height` lines. Where they don't fit, those that are under way or need a person stay. */
export function queueLines({ queue }: RunView, height: number): Line[] {
  const all = [...queue.values()];
  const urgency = (entry: QueueEntry): number =>
    entry.pause ? 0 : isUnderWay(entry) ? 1 : entry.state === "landed" ? 3 : 2;
  const room = all.length < height ? all.length : Math.max(0, height - 2);
  const shown = new Set(all.toSorted((a, b) => urgency(a) - urgency(b)).slice(0, room));
  const tally = Object.entries(LOOKS).flatMap(([state, look]): Span[] => {
    const { length } = all.filter((entry) => entry.state === state);
    return length > 0 ? [look, ` ${length} ${state}  `] : [];
  });
  const more: Line[] = room < all.length ? [[["dim", `  …and ${counted(all.length - room, "more change")}`]]] : [];
  return [...tableOf(all.filter((entry) => shown.has(entry))), ...more, ...(all.length > 0 ? [tally] : [])];
}

/** What the table has no room for. */
function detailLines(context: Context, row: BacklogRow): Line[] {
  const { number, title, run, state, detail, unmet, questions = [], proposal, branch, obstacles = [] } = row;
  const heading = `${number}. ${title}`;
  const line = (words: string): string => commandLine(context, `${words} --run ${run}`);
  if (branch) return ["", [["bold", heading]], ...blockedLines({ ...row, obstacles }, [])];
  if (proposal) return ["", [["bold", heading]], ...proposalLines(proposal), "", indented(line("approve"))];
  if (questions.length > 0) {
    const asked = questions.map(({ question, suggestion }) => `${question}\n  Suggested: ${suggestion}`);
    return listing(heading, [
      ...asked,
      line(`answer ${questions.map((_, place) => `"answer ${place + 1}"`).join(" ")}`),
    ]);
  }
  if (state === "failed") return listing(heading, [detail]);
  return listing(
    heading,
    unmet.map((it) => `Not done, or not checked: ${it}`),
  );
}

/** One that was delivered has `obstacles`, even if it left nothing to commit. */
function isCommitted({ state, obstacles, commit, branch }: BacklogRow): boolean {
  return state === "landed" && !branch && (commit ?? obstacles) !== undefined;
}

function exitOfBacklog({ rows, view, isInterrupted }: Backlog, isDryRun: boolean): number {
  if (isInterrupted) return EXIT.interrupted;
  const pauses = [view?.pause?.reason, ...rows.map(({ pause }) => pause)].filter(
    (it) => !isDryRun || it !== "approval",
  );
  const exits: number[] = [
    ...pauses.flatMap((reason) => (reason ? [PAUSE_EXITS[reason]] : [])),
    ...rows.flatMap((row) => {
      const { state, unmet } = row;
      if (state === "failed" || state === "cancelled") return [EXIT.failed];
      if (!isCommitted(row) && (state === "landed" || !isDryRun)) return [EXIT.waiting];
      return unmet.length > 0 ? [EXIT.partial] : [];
    }),
  ];
  return (
    [EXIT.usage, EXIT.budget, EXIT.failed, EXIT.waiting, EXIT.partial].find((it) => exits.includes(it)) ?? EXIT.done
  );
}

/** The closing table, and the exit status. */
export function showBacklog(context: Context, outcome: Backlog): number {
  const { output, options } = context;
  const { rows, view, notes, isInterrupted, shape, splits } = outcome;
  const status = exitOfBacklog(outcome, Boolean(options.dryRun));
  const committed = rows.filter(isCommitted);
  const behind = rows.filter(({ state }) => state === "landed").length - committed.length;
  const stopped = rows.filter(({ pause }) => pause && !WAITS[pause]).map(({ detail }) => detail);
  const where = options.branch ? ` on the branch ${options.branch}` : "";
  const again = `${commandLine(context, "resume")}${status === EXIT.budget ? "   # with a larger --max-tokens or --max-cost" : ""}`;
  const isOpen = view?.status === "running" || view?.status === "paused";
  output.print(
    "",
    ...tableOf(rows),
    "",
    [
      ["bold", `${committed.length} of ${counted(rows.length, "change")} committed${where}.`],
      view ? ` ${costLine(view)}.` : "",
    ],
    ...(behind > 0 ? [`${counted(behind, "more change")} landed, and can't be committed yet.`] : []),
    ...(isInterrupted ? ["Interrupted. Nothing that was finished is lost."] : []),
    ...notes,
    ...shapeLines(shape),
    ...splitLines(splits),
    ...rows.flatMap((row) => detailLines(context, row)),
    ...listing("Paused", [...(view?.pause ? [view.pause.message] : []), ...stopped.slice(0, 1)]),
    ...(committed.length < rows.length
      ? ["", `The same command does only what is left${isOpen ? `, and so does: ${again}` : "."}`]
      : []),
  );
  if (output.isJson)
    output.event({ type: "planmesh.backlog.ended", project: view?.run, spending: view?.spending, items: rows });
  return status;
}

export function pulledLines(project: string, { commits, behind }: Pulled, changes: readonly QueueEntry[]): Line[] {
  const [made, blocked] = [commits.filter(({ branch }) => !branch), commits.find(({ branch }) => branch)];
  const open = changes.filter((change) => !isFinished(change)).length;
  return [
    ...made.map(({ commit, subject }) => `${commit?.slice(0, 7) ?? "present"}  ${subject}`),
    `${counted(made.length, "commit")} from ${project}.${open > 0 ? ` It has ${counted(open, "unfinished change")}.` : ""}`,
    ...(blocked ? ["", [["bold", blocked.subject]] as Line, ...blockedLines(blocked, [])] : []),
    ...(blocked && behind > 0 ? [`Then pull again, for the ${counted(behind, "change")} after it.`] : []),
  ];
}
