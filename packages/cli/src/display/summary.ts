import { continuingCommand, isLastRun, mergeCommand, type Staleness } from "@planmesh/app/project";
import type { RunView } from "@planmesh/client/view";
import type { Evidence, NamedStep, Proposal, Report } from "@planmesh/contracts";
import { type Context, commandLine, quoted, shownFolder } from "../context.ts";
import type { Line } from "./output.ts";
import { counted, describeSpending, dollars, duration, indented } from "./words.ts";

const LISTED = 12;
const LEAST_SUGGESTED_TOKENS = 50_000;

export function listing(title: string, items: readonly string[], most = LISTED): Line[] {
  if (items.length === 0) return [];
  const more = items.length > most ? [`  …and ${items.length - most} more`] : [];
  return ["", [["bold", title]], ...items.slice(0, most).map((item) => indented(item)), ...more];
}

export function costLine({ startedAt = "", updatedAt = "", spending }: RunView): string {
  return `${duration(Date.parse(updatedAt) - Date.parse(startedAt))}, ${describeSpending(spending)}`;
}

export function blockedLines(
  delivered: Parameters<typeof mergeCommand>[0] & { obstacles: string[] },
  next: string[],
): Line[] {
  const { branch, obstacles } = delivered;
  return [
    ...listing(`The result is on the branch ${branch}, and your files are untouched, because`, obstacles),
    ...listing("Next", [...next, mergeCommand(delivered)]),
  ];
}

function stepText({ id, intent, files, tests, refactoring }: NamedStep): string {
  const shown = tests.length > 0 ? tests.join(", ") : refactoring ? "none new; it changes no behaviour" : "none new";
  return `${id}  ${intent}\n  files: ${files.join(", ")}\n  tests: ${shown}`;
}

function estimateText({ inputTokens, outputTokens, costUsd }: NonNullable<Proposal["estimate"]>): string {
  const cost = costUsd === null ? "unknown" : dollars(costUsd);
  return `About ${counted(inputTokens + outputTokens, "more token")}, cost ${cost}, if nothing needs repair.`;
}

export function proposalLines(proposal: Proposal): Line[] {
  const { summary, edits, rewrites, steps = [], retires = [], assumptions = [], unmet = [], estimate } = proposal;
  const revised = rewrites.map(({ id, reasons }) => `${id}: ${reasons.join(", ")}`);
  const planned = [...steps.map(stepText), ...edits];
  return [
    ...listing("Asked for, and not in this plan", unmet, Infinity),
    ...listing(summary, planned.length > 0 ? planned : ["The contracts stay as they are."], 60),
    ...(proposal.contracts ?? []).flatMap(({ id, lines }) => listing(`The contract of ${id}`, lines, 60)),
    ...listing("To be revised", revised, 60),
    ...listing("Old tests that it retires", retires, Infinity),
    ...listing("Assumed", assumptions),
    ...listing("Estimate", estimate ? [estimateText(estimate)] : []),
  ];
}

export function faultsLine({ planted, caught }: NonNullable<Report["faults"]>): string {
  return `The tests catch ${caught} of ${counted(planted, "planted fault")}.`;
}

export function screenshotLines({ screenshotFile }: Report): Line[] {
  return screenshotFile ? [`The page, as it loaded in a browser: ${screenshotFile}`] : [];
}

/** What was shown of a change in steps. Each kind of evidence is named, also where there is none of it. */
export function evidenceLines(evidence: Evidence): Line[] {
  const { newTests, oldTests, failingBefore, retired, checks, unchecked, faults } = evidence;
  const named = (title: string, names: string[]): string => {
    const shown = [...names.slice(0, LISTED), ...(names.length > LISTED ? ["…and more"] : [])];
    return names.length > 0 ? [`${title}:`, ...shown.map((name) => indented(name))].join("\n") : `${title}: none`;
  };
  return [
    ...listing("Could not be checked here", unchecked, Infinity),
    ...listing("Evidence", [
      named("New tests that fail on the old code and pass on the new", newTests),
      `Old tests that still pass as they were written: ${oldTests.toLocaleString("en-US")}`,
      faults ? faultsLine(faults) : "Planted faults: none could be planted",
      named("Failing before the change, and not required", failingBefore),
      named("Old tests retired", retired),
      named("Checks that find nothing new", checks),
    ]),
  ];
}

/** Why a run stopped short of its end, and what to type next. Commands name a run that is not the folder's own. */
export function stoppedLines(context: Context, view: RunView): Line[] {
  const isOwn = isLastRun(context, view.run);
  const line = (words: string): string => commandLine(context, isOwn ? words : `${words} --run ${view.run}`);
  const [goOn, cancel] = isOwn ? [continuingCommand(context), "cancel"] : ["resume", `cancel ${view.run}`];
  const { pause, questions, proposal, failure } = view;
  const verb = view.kind === "change" && !view.result ? "changed" : "built";
  if (failure) return ["", [["red", `✗ Not ${verb}.`], ` ${costLine(view)}.`], "", failure.reason];
  if (!pause) return ["", `Run ${view.run} is ${view.status}.`];
  if (proposal)
    return [...proposalLines(proposal), ...listing("Next", [line("approve"), commandLine(context, cancel)])];
  if (questions.length > 0) {
    const asked = questions.map(
      ({ question, suggestion }, index) => `${index + 1}. ${question}\n   Suggested: ${suggestion}`,
    );
    const placeholders = questions.map((_, index) => `"answer ${index + 1}"`).join(" ");
    return [
      ...listing("The planner asks", asked),
      ...listing("Next", [line(`answer ${placeholders}`), `${line("answer --yes")}   # takes the suggestions`]),
    ];
  }
  const larger =
    view.limits.maxCost === undefined
      ? `--max-tokens ${Math.max((view.limits.maxTokens ?? 0) * 2, LEAST_SUGGESTED_TOKENS)}`
      : `--max-cost ${view.limits.maxCost * 2}`;
  const next = pause.reason === "budget" ? line(`${goOn} ${larger}`) : `${line(goOn)}   # once that is put right`;
  return ["", [["yellow", "Paused."], ` ${pause.message}`], ...listing("Next", [next])];
}

/** What a person needs in order to judge a verified project. */
export function verifiedLines(context: Context, report: Report, shape: Line[] = []): Line[] {
  const { requirements, assumptions, warnings, commands, faults } = report;
  const folder = shownFolder(context);
  const reviewed = requirements.flatMap(({ id, text, status }) => (status === "reviewed" ? [`${id}: ${text}`] : []));
  const assumed = assumptions.map((assumption) => `- ${assumption}`);
  const run = commands.run ? [commands.run] : [];
  return [
    `${requirements.filter(({ status }) => status === "tested").length} of ${counted(requirements.length, "requirement")} shown by named tests.`,
    ...(faults ? [faultsLine(faults)] : []),
    ...screenshotLines(report),
    ...shape,
    ...listing("Verified by review only", reviewed),
    ...listing("Assumed", assumed),
    ...listing("Warnings", warnings),
    ...listing(commands.run ? "Run it" : "Use it", [
      ...(folder ? [`cd ${quoted(folder)}`] : []),
      ...commands.install,
      ...run,
      `${commands.test}   # its tests`,
    ]),
    ...listing("Then", [
      `${commandLine(context, "accept")}   # if it is right`,
      `${commandLine(context, 'change "…"')}   # if it is not`,
    ]),
  ];
}

export function staleLines({ upToDate, components, removed }: Staleness): Line[] {
  if (upToDate) return ["Everything is up to date."];
  const written = components.filter(({ action }) => action === "write").length;
  return [
    ...components.map(({ id, action, reasons }) => `${action.padEnd(6)} ${id}: ${reasons.join(", ")}`),
    ...removed.map((path) => `remove ${path}`),
    `A build would write ${counted(written, "component")}, test ${components.length - written} again, and run the whole suite.`,
  ];
}
