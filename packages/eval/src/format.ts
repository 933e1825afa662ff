import { type Comparison, type Evaluation, type Figures, SIDES, type Spread } from "./results.ts";

const HEADER = ["Task", "Step", "Side", "Hidden tests", "New tests", "Claimed", "False", "Erosion", "Calls"].concat([
  "Tokens in",
  "Cached",
  "Tokens out",
  "Priced tokens",
  "Cost (USD)",
  "Seconds",
  "Token ratio",
  "Priced ratio",
]);
const TEXT_COLUMNS = 3;

export function stepName({ step, commit }: { step: number; commit?: string | undefined }): string {
  if (commit !== undefined) return commit.slice(0, 7);
  return step === 1 ? "build" : `change ${step - 1}`;
}

function figure(spread: Spread | null, digits = 0): string {
  if (!spread) return "unknown";
  const [mean = "", min, max] = [spread.mean, spread.min, spread.max].map((value) =>
    value.toLocaleString("en-US", { maximumFractionDigits: digits }),
  );
  return min === max ? mean : `${mean} (${min}–${max})`;
}

function cells(figures: Figures): string[] {
  const mark = figures.estimated ? "~" : "";
  return [
    `${figure(figures.hiddenPassed, 1)}/${figures.hiddenTotal}`,
    figures.newTotal > 0 ? `${figure(figures.newPassed, 1)}/${figures.newTotal}` : "",
    `${figures.successes}/${figures.steps}`,
    String(figures.falseSuccesses),
    figure(figures.erosion, 2),
    figure(figures.calls, 1),
    ...[figures.inputTokens, figures.cachedTokens, figures.outputTokens, figures.pricedTokens].map(
      (tokens) => (tokens ? mark : "") + figure(tokens),
    ),
    (figures.costUsd ? mark : "") + figure(figures.costUsd, 4),
    figure(figures.seconds),
  ];
}

function rowsOf(task: string, step: string, comparison: Comparison): string[][] {
  return SIDES.flatMap((side) => {
    const figures = comparison[side];
    const ratios = side === "planmesh" ? [comparison.tokenRatio, comparison.pricedRatio] : [];
    return figures ? [[task, step, side, ...cells(figures), ...ratios.map((ratio) => ratio?.toFixed(2) ?? "")]] : [];
  });
}

function table(rows: readonly string[][]): string[] {
  const widths = HEADER.map((title, column) => Math.max(title.length, ...rows.map((row) => row[column]?.length ?? 0)));
  const align = (cell: string, column: number): string =>
    column < TEXT_COLUMNS ? cell.padEnd(widths[column] ?? 0) : cell.padStart(widths[column] ?? 0);
  const rule = widths.map((width) => "-".repeat(width));
  return [HEADER, rule, ...rows].map((row) => row.map(align).join("  ").trimEnd());
}

/** Text from a model or a program, as one short line with no control characters. */
function brief(text: string): string {
  const line = text.replaceAll(/[\s\p{Cc}]+/gu, " ").trim();
  return line.length > 200 ? `${line.slice(0, 199)}…` : line;
}

function troubles({ steps, repeats }: Evaluation): string[] {
  return steps.flatMap(({ task, step, commit, side, repeat, falseSuccess, succeeded, hidden, detail }) => {
    const place = `${task}, ${stepName({ step, commit })}, ${side}${repeats > 1 ? `, repeat ${repeat}` : ""}`;
    const failed = hidden.failures.map(({ name }) => name).join("; ");
    if (falseSuccess) return [`False success: ${place}. It fails: ${brief(failed)}`];
    return succeeded ? [] : [`Not built: ${place}. ${brief(detail ?? "")}`];
  });
}

export function formatEvaluation(result: Evaluation): string {
  const { comparisons, totals, repeats } = result;
  const rows = [
    ...comparisons.flatMap((comparison) => rowsOf(comparison.task, stepName(comparison), comparison)),
    ...Object.entries(totals).flatMap(([kind, comparison]) => rowsOf("Total", kind, comparison)),
  ];
  const models = SIDES.flatMap((side) => {
    const figures = totals.all[side];
    return figures ? [`${side} ${brief(figures.models.join(", ")) || "unknown"}`] : [];
  });
  const notes = [
    `Models: ${models.join("; ")}.`,
    repeats === 1 ? "One run of each step." : `Means of ${repeats} repeats, with the lowest and highest in brackets.`,
    "Claimed: steps that the side called a success. False: those of them that fail a hidden test.",
    "Priced tokens: fresh input + 0.1 × cached input + 5 × output.",
    ...(result.steps.some(({ erosion }) => erosion === null)
      ? ["Erosion needs scb-check on the PATH, and a language that it reads."]
      : []),
    ...(SIDES.some((side) => totals.all[side]?.estimated) ? ["~ marks figures that hold estimated tokens."] : []),
  ];
  return [table(rows), notes, troubles(result)]
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join("\n")}\n`)
    .join("\n");
}
