import type { Outcome } from "@planmesh/app/outcome";
import { mergeCommand } from "@planmesh/app/project";
import type { RunView } from "@planmesh/client/view";
import { GRAPH_FILE } from "@planmesh/contracts";
import { type Context, commandLine, shownFolder } from "../context.ts";
import { EXIT } from "../exit.ts";
import type { Line } from "./output.ts";
import { costLine, listing, staleLines, stoppedLines, verifiedLines } from "./summary.ts";
import { counted } from "./words.ts";

type Of<Kind> = Extract<Outcome, { kind: Kind }>;

const PAUSE_EXITS = {
  questions: EXIT.waiting,
  approval: EXIT.waiting,
  budget: EXIT.budget,
  configuration: EXIT.usage,
  "dead-letters": EXIT.failed,
} as const;

export function exitOf({ status, pause, failure }: RunView): number {
  if (status === "succeeded") return EXIT.done;
  if (status === "running") return EXIT.interrupted;
  if (pause) return PAUSE_EXITS[pause.reason];
  return failure?.cause === "input" ? EXIT.usage : EXIT.failed;
}

export function blockedLines(delivered: Of<"blocked">["delivered"], next: string[]): Line[] {
  const { branch, obstacles } = delivered;
  return [
    ...listing(`The result is on the branch ${branch}, and your files are untouched, because`, obstacles),
    ...listing("Next", [...next, mergeCommand(delivered)]),
  ];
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

function deliveredLines(context: Context, { view, delivered, report }: Of<"delivered">): Line[] {
  const committed = delivered.commit ? ` Commit ${delivered.commit.slice(0, 7)}.` : "";
  const facts = ` ${counted(view.components.size, "component")}, ${counted(view.result?.testsPassed ?? 0, "test")} passing.`;
  return [
    "",
    [["green", `✓ ${view.result?.name} is built and verified:`], facts + committed],
    `${costLine(view)}.`,
    ...verifiedLines(context, report),
    ...listing("Part of this build, and still yours to commit", delivered.uncommitted),
  ];
}

function failedLines(context: Context, { view, delivered }: Of<"failed">): Line[] {
  const line = (words: string): string => commandLine(context, words);
  const failed = [...view.components.values()].find(({ state }) => state === "failed");
  const next = [...(failed ? [line(`show ${failed.id}`)] : []), `${line("build")}   # tries again`];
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

function linesOf(context: Context, outcome: Exclude<Outcome, Of<"dry-run">>): Line[] {
  const again = commandLine(context, "build");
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
      return deliveredLines(context, outcome);
    case "blocked": {
      const rebuild = `${again}   # writes it here, once your edits are committed and if you have made no more; or:`;
      return blockedLines(outcome.delivered, outcome.delivered.overtaken ? [] : [rebuild]);
    }
    default: {
      const next = outcome.kind === "failed" ? failedLines(context, outcome) : [];
      return [...stoppedLines(context, outcome.view), ...listing("Warnings", outcome.view.warnings), ...next];
    }
  }
}

/** Says how a request came out, and gives the exit status. */
export function showOutcome(context: Context, outcome: Outcome): number {
  if (outcome.kind === "dry-run") {
    const note = outcome.unfinished ? [`Run ${outcome.unfinished} is unfinished, and a build would continue it.`] : [];
    context.output.answer(outcome.staleness, () => [...staleLines(outcome.staleness), ...note]);
  } else context.output.print(...linesOf({ ...context, folder: outcome.folder }, outcome));
  if (outcome.kind === "interrupted") return EXIT.interrupted;
  if (outcome.kind === "blocked") return EXIT.waiting;
  return "view" in outcome ? exitOf(outcome.view) : EXIT.done;
}
