import { type Graph, requirementText } from "@planmesh/contracts";
import { printedCommands } from "@planmesh/targets";
import { diff3Merge } from "node-diff3";
import { mergeItems } from "./merge.ts";

export const README = "README.md";

const FEATURES = "## What it does";
const CITATION = / *\([^()]*¶[^()]*\)/g;

/** A model's text stays one line of text. */
function asLine(text: string): string {
  const escaped = text.replaceAll(/`[^`]*`|<(?=[A-Za-z/!])/g, (found) => (found === "<" ? "\\<" : found));
  return escaped.replaceAll(CITATION, "").replaceAll(/\s+/g, " ").trim();
}

/** The program as the graph has it now: its purpose, its requirements, and how to install, run and test it. */
export function renderReadme(graph: Graph): string {
  const { install, run, test } = printedCommands(graph);
  const commands = (title: string, lines: string[]): string => `## ${title}\n\n\`\`\`sh\n${lines.join("\n")}\n\`\`\``;
  const features = Object.values(graph.requirements).map((requirement) => `- ${asLine(requirementText(requirement))}`);
  const parts = [
    `# ${graph.name}`,
    asLine(graph.components[graph.root]?.purpose ?? ""),
    commands("Install", install),
    run ? commands("Run", [run]) : "",
    commands("Test", [test]),
    FEATURES,
    features.join("\n"),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

/**
 * Merges two revisions of a README that Planmesh wrote. Where they differ only in items of a list, each side's additions
 * and removals are kept. Undefined for another README, and for any other conflict.
 */
export function mergeReadmes(base: string, ours: string, theirs: string): string | undefined {
  const [before = [], mine = [], other = []] = [base, ours, theirs].map((text) => text.split(/\r?\n/));
  if (![before, mine, other].every((lines) => lines.includes(FEATURES))) return undefined;
  const merged: string[] = [];
  for (const { ok, conflict: { a = [], o = [], b = [] } = {} } of diff3Merge(mine, before, other)) {
    const isList = [...a, ...o, ...b].every((line) => line.startsWith("- "));
    const lines = ok ?? (isList && mergeItems({ a, o, b }));
    if (!lines) return undefined;
    merged.push(...lines);
  }
  return merged.join("\n");
}
