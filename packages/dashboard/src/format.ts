import type { Spending } from "@planmesh/contracts";
import { parsePatch, type StructuredPatchHunk } from "diff";

const whole = new Intl.NumberFormat("en");
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const dated = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" });

export const formatNumber = (value: number): string => whole.format(value);
export const formatClock = (time: string): string => clock.format(new Date(time));
export const formatDate = (time: string): string => dated.format(new Date(time));

export function counted(count: number, noun: string): string {
  return `${whole.format(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function tokensOf({ inputTokens, outputTokens }: Spending): number {
  return inputTokens + outputTokens;
}

/** An estimate starts with a tilde. */
export function formatTokens(spending: Spending): string {
  return `${spending.estimated ? "~" : ""}${short.format(tokensOf(spending))}`;
}

export function formatUsd(usd: number | null): string {
  if (usd === null) return "no price";
  return `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;
}

export function formatDuration(ms: number): string {
  if (ms < 995) return `${Math.max(0, Math.round(ms))} ms`;
  if (ms < 9_950) return `${Number((ms / 1_000).toFixed(1))} s`;
  const seconds = Math.round(ms / 1_000);
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3_600) return `${Math.floor(seconds / 60)} min${seconds % 60 ? ` ${seconds % 60} s` : ""}`;
  return `${Math.floor(seconds / 3_600)} h ${Math.floor(seconds / 60) % 60} min`;
}

export function firstLine(text: string): string {
  return text.trimStart().slice(0, 300).split("\n", 1)[0] ?? "";
}

const LINE_KINDS: Record<string, string> = { "+": "added", "-": "removed", " ": "same" };

export interface DiffLine {
  kind: string;
  text: string;
}

export function diffLine(text: string): DiffLine {
  return { kind: LINE_KINDS[text[0] ?? ""] ?? "hunk", text };
}

export function hunkLines(hunks: readonly StructuredPatchHunk[]): DiffLine[] {
  return hunks.flatMap((it) =>
    [`@@ -${it.oldStart},${it.oldLines} +${it.newStart},${it.newLines} @@`, ...it.lines].map(diffLine),
  );
}

/** A unified diff's lines. One that was cut short does not parse, and is told by its lines' first characters. */
export function diffLines(diff: string): DiffLine[] {
  try {
    return parsePatch(diff).flatMap(({ oldFileName, newFileName = diff, hunks }) => [
      { kind: "file", text: newFileName === "/dev/null" ? `${oldFileName} is deleted` : newFileName },
      ...hunkLines(hunks),
    ]);
  } catch {
    return diff.split("\n").map(diffLine);
  }
}
