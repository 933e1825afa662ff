import type { ShownState } from "@planmesh/client/view";
import type { Spending } from "@planmesh/contracts";
import type { Style } from "./output.ts";

export const MARKS: Record<ShownState, readonly [style: Style, mark: string]> = {
  waiting: ["dim", "·"],
  planning: ["magenta", "◇"],
  writing: ["cyan", "✎"],
  testing: ["blue", "▸"],
  diagnosing: ["yellow", "?"],
  repairing: ["yellow", "↻"],
  reviewing: ["blue", "◎"],
  retrying: ["yellow", "!"],
  stuck: ["red", "!"],
  paused: ["yellow", "‖"],
  stopped: ["dim", "□"],
  accepted: ["green", "✓"],
  failed: ["red", "✗"],
  blocked: ["red", "⊘"],
};

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

export function duration(milliseconds: number): string {
  const seconds = Math.max(0, Math.round(milliseconds / 1_000));
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export function dollars(usd: number): string {
  return `$${usd.toFixed(usd < 1 ? 4 : 2)}`;
}

export function describeSpending({ calls, inputTokens, outputTokens, estimated, costUsd }: Spending): string {
  if (calls === 0) return "no model calls";
  const tokens = `${estimated ? "about " : ""}${counted(inputTokens + outputTokens, "token")}`;
  return [counted(calls, "model call"), tokens, costUsd === null ? "cost unknown" : dollars(costUsd)].join(", ");
}

export function firstLine(text: string): string {
  const line = text.trim().split("\n")[0] ?? "";
  return line.length > 160 ? `${line.slice(0, 159)}…` : line;
}

export function indented(text: string, by = "  "): string {
  return text.trimEnd().replaceAll(/^(?=.)/gm, by);
}
