import type { StepPlan } from "@planmesh/contracts";
import { kindOfPath } from "@planmesh/targets";

const SUBJECT_CHARACTERS = 72;
const PARAGRAPH_CHARACTERS = 4_000;
const CONVENTIONAL = /^(feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert|deps)(\([^)]*\))?!?: /;
/** The share of the latest commits that makes a habit the repository's style. */
const HABIT = 0.7;

export function commitMessage([headline = "", ...body]: readonly string[], prefix = ""): string {
  const line = prefix + headline.replaceAll(/\s+/g, " ").trim();
  const cut = line.length > SUBJECT_CHARACTERS;
  const paragraphs = cut ? [`${line.slice(0, SUBJECT_CHARACTERS - 1)}…`, headline, ...body] : [line, ...body];
  return paragraphs
    .map((text) => text.trim().slice(0, PARAGRAPH_CHARACTERS))
    .filter(Boolean)
    .join("\n\n");
}

export function listed(title: string, items: readonly string[]): string {
  return items.length > 0 ? [title, ...items.map((item) => `- ${item}`)].join("\n") : "";
}

function conventionalType({ summary, steps }: StepPlan): string {
  const paths = steps.flatMap(({ files }) => files);
  if (steps.some(({ tests }) => tests.length > 0))
    return /^(add|support|allow|implement)/i.test(summary) ? "feat" : "fix";
  if (steps.some(({ refactoring }) => refactoring)) return "refactor";
  if (paths.every((path) => kindOfPath(path) === "test")) return "test";
  return paths.every((path) => /\.(md|mdx|rst|txt)$/i.test(path) && kindOfPath(path) === "other") ? "docs" : "chore";
}

/** The planner is asked to follow the repository's style. This holds it to the two habits that tools check. */
function subjectOf(plan: StepPlan, history: readonly string[]): string {
  const isHabit = (pattern: RegExp): boolean =>
    history.length > 0 && history.filter((subject) => pattern.test(subject)).length >= HABIT * history.length;
  const { summary } = plan;
  if (CONVENTIONAL.test(summary)) return summary;
  const lowered = summary.replace(/^\p{Lu}(?=\p{Ll})/u, (letter) => letter.toLowerCase());
  if (isHabit(CONVENTIONAL)) return `${conventionalType(plan)}: ${isHabit(/: \p{Lu}/u) ? summary : lowered}`;
  return isHabit(/^\p{Ll}/u) ? lowered : summary;
}

/** The subject and the paragraphs of the commit of a change in steps. */
export function describeSteps(plan: StepPlan, history: readonly string[], retired: string[]): string[] {
  const intents = plan.steps.map(({ intent }) => intent).filter((intent) => intent !== plan.summary);
  return [
    subjectOf(plan, history),
    intents.length > 1 ? listed("", intents) : (intents[0] ?? ""),
    listed("These tests no longer hold:", retired),
  ];
}
