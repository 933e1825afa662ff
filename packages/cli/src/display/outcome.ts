import type { Outcome } from "@planmesh/app/outcome";
import { continuingCommand, mergeCommand } from "@planmesh/app/project";
import type { RunView } from "@planmesh/client/view";
import { GRAPH_FILE, type RunResult } from "@planmesh/contracts";
import { type Context, commandLine, shownFolder } from "../context.ts";
import { EXIT, PAUSE_EXITS } from "../exit.ts";
import { shapeLines, splitLines } from "./health.ts";
import type { Line } from "./output.ts";
import { showBacklog } from "./queue.ts";
import {
  blockedLines,
  costLine,
  evidenceLines,
  listing,
  proposalLines,
  screenshotLines,
  staleLines,
  stoppedLines,
  verifiedLines,
} from "./summary.ts";
import { counted } from "./words.ts";

type Of<Kind> = Extract<Outcome, { kind: Kind }>;

const EXITS: Partial<Record<Outcome["kind"], number>> = {
  interrupted: EXIT.interrupted,
  blocked: EXIT.waiting,
  proposed: EXIT.done,
};

export function exitOfResult(result: RunResult | undefined): number {
  return result?.unmet?.length || result?.unchecked?.length || result?.evidence?.unchecked.length
    ? EXIT.partial
    : EXIT.done;
}

export function exitOf({ status, pause, failure, result }: RunView): number {
  if (status === "succeeded") return exitOfResult(result);
  if (status === "running") return EXIT.interrupted;
  if (pause) return PAUSE_EXITS[pause.reason];
  return failure?.cause === "input" ? EXIT.usage : EXIT.failed;
}

function plannedLines(context: Context, view: RunView): Line[] {
  const path = [shownFolder(context), GRAPH_FILE].filter(Boolean).join("/");
  const next = [
    commandLine(context, "graph"),
    `${commandLine(context, "build")}   # when you have read and edited ${path}`,
  ];
  const facts = ` ${counted(view.components.size, "component")}, in ${path}. ${costLine(view)}.`;
  return ["", [["green", `✓ Planned ${view.result?.name}:`], facts], ...listing("Next", next)];
}

function unmetLines({ result }: RunView): Line[] {
  return [
    ...listing("Asked for, and not done", result?.unmet ?? [], Infinity),
    ...listing("Could not be checked here", result?.unchecked ?? [], Infinity),
  ];
}

function deliveredLines(context: Context, { view, delivered, report, shape }: Of<"delivered">): Line[] {
  const where = delivered.onto ? ` on the branch ${delivered.onto}` : "";
  const committed = delivered.commit ? ` Commit ${delivered.commit.slice(0, 7)}${where}.` : "";
  const { result, approved } = view;
  if (result?.evidence) {
    const isWhole = exitOfResult(result) === EXIT.done;
    return [
      "",
      [[isWhole ? "green" : "yellow", `${isWhole ? "✓" : "!"} ${result.commitMessage.split("\n")[0]}`]],
      `${committed.trim() || "Nothing was left to commit."} ${costLine(view)}.`,
      ...evidenceLines(result.evidence),
      ...screenshotLines(report),
      ...shapeLines(shape),
      ...listing("Assumed", approved?.assumptions ?? []),
      ...listing("Warnings", [...new Set([...report.warnings, ...view.warnings])]),
      ...listing("Tested with your uncommitted edits to", delivered.uncommitted),
      ...listing("Then", [commandLine(context, "diff"), `${commandLine(context, "undo")}   # if it is not right`]),
    ];
  }
  const facts = ` ${counted(view.components.size, "component")}, ${counted(view.result?.testsPassed ?? 0, "test")} passing.`;
  return [
    "",
    [
      exitOfResult(result) === EXIT.done
        ? ["green", `✓ ${result?.name} is built and verified:`]
        : ["yellow", `! ${result?.name} is built, and verified but for the above:`],
      facts + committed,
    ],
    `${costLine(view)}.`,
    ...verifiedLines(context, report, shapeLines(shape)),
    ...listing("Part of this build, and still yours to commit", delivered.uncommitted),
  ];
}

function failedLines(context: Context, { view, delivered }: Of<"failed">): Line[] {
  const line = (words: string): string => commandLine(context, words);
  const failed = [...view.components.values()].find(({ state }) => state === "failed");
  const next = [...(failed ? [line(`show ${failed.id}`)] : []), `${line(continuingCommand(context))}   # tries again`];
  if (!delivered && view.kind === "change")
    return [
      "Your files and branches are as they were.",
      ...listing("Next", view.failure?.cause === "input" ? [] : next),
    ];
  if (!delivered?.branch)
    return [...(delivered ? ["What was built is kept in the project."] : []), ...listing("Next", next)];
  next.push(
    `${mergeCommand(delivered)}   # takes the attempt, for you to correct`,
    `${line("cancel")}   # gives it up`,
  );
  return [
    `Your files are as they were; what was built is on the branch ${delivered.branch}.`,
    ...listing("Next", next),
  ];
}

function linesOf(context: Context, outcome: Exclude<Outcome, Of<"dry-run" | "backlog">>): Line[] {
  const again = commandLine(context, continuingCommand(context));
  switch (outcome.kind) {
    case "up-to-date":
      return [[["green", `✓ ${outcome.report.name} is up to date.`]], ...verifiedLines(context, outcome.report)];
    case "sent":
      return [`Run ${outcome.run} goes on. Follow it with: ${commandLine(context, `watch ${outcome.run}`)}`];
    case "interrupted":
      return ["", `Interrupted. Nothing that was finished is lost. Continue with: ${again}`];
    case "planned":
      return plannedLines(context, outcome.view);
    case "delivered":
      return [
        ...unmetLines(outcome.view),
        ...deliveredLines(context, outcome),
        ...outcome.delivered.notes,
        ...splitLines(outcome.splits),
      ];
    case "proposed": {
      const next = `${commandLine(context, "approve")}   # or the same change without --dry-run; the plan is not paid for again`;
      const plan = outcome.view.proposal ? proposalLines(outcome.view.proposal) : [];
      return [...plan, "", `Nothing was changed. ${costLine(outcome.view)}.`, ...listing("Next", [next])];
    }
    case "blocked": {
      const rebuild = `${again}   # writes it here, once your edits are committed and if you have made no more; or:`;
      const { view, delivered } = outcome;
      const evidence = view.result?.evidence ? evidenceLines(view.result.evidence) : [];
      return [...unmetLines(view), ...evidence, ...blockedLines(delivered, delivered.overtaken ? [] : [rebuild])];
    }
    default: {
      const next = outcome.kind === "failed" ? failedLines(context, outcome) : [];
      return [...stoppedLines(context, outcome.view), ...listing("Warnings", outcome.view.warnings), ...next];
    }
  }
}

/** Says how a request came out, and gives the exit status. */
export function showOutcome(context: Context, outcome: Outcome): number {
  const { output, options } = context;
  if (outcome.kind === "backlog") return showBacklog(context, outcome);
  if (outcome.kind === "dry-run") {
    const note = outcome.unfinished ? [`Run ${outcome.unfinished} is unfinished, and a build would continue it.`] : [];
    output.answer(outcome.staleness, () => [...staleLines(outcome.staleness), ...note]);
    return EXIT.done;
  }
  output.print(...linesOf({ ...context, folder: outcome.folder }, outcome));
  if (outcome.kind === "up-to-date" && output.isJson) output.event({ upToDate: true, name: outcome.report.name });
  if (outcome.kind === "sent" && output.isJson) output.event({ run: outcome.run });
  if (!("view" in outcome)) return EXIT.done;
  const { run, status, questions, failure, proposal, spending } = outcome.view;
  if (options.dryRun && output.isJson) output.json({ run, status, questions, failure, spending, ...proposal });
  if ("delivered" in outcome && output.lastEvent) {
    const { commit, onto, branch = onto } = outcome.delivered ?? {};
    output.lastEvent = { ...output.lastEvent, commit, branch };
  }
  return EXITS[outcome.kind] ?? exitOf(outcome.view);
}
