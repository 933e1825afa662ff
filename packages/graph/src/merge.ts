import { Graph, ProjectSettings } from "@planmesh/contracts";
import { canonical } from "@planmesh/contracts/hash";
import { diff3Merge } from "node-diff3";
import { parseProjectFile } from "./parse.ts";
import { renderGraph } from "./render.ts";

class Conflict extends Error {}

type Fields = Record<string, unknown>;

/** What `a` and `b` have each added to `o` at one place, those of `a` first. Nothing if both have changed one item. */
export function mergeItems<Item>({ a, o, b }: Record<"a" | "o" | "b", Item[]>): Item[] | undefined {
  if (o.some((item) => !a.includes(item) && !b.includes(item))) return undefined;
  return [...new Set([...a, ...b])].filter((item) => !o.includes(item));
}

function mergeLists(base: unknown[], ours: unknown[], theirs: unknown[]): unknown[] {
  return diff3Merge(ours, base, theirs).flatMap(({ ok, conflict }) => {
    const items = conflict ? mergeItems(conflict) : (ok ?? []);
    if (!items) throw new Conflict();
    return items;
  });
}

function mergeValues(base: unknown, ours: unknown, theirs: unknown): unknown {
  const [before, mine, other] = [base, ours, theirs].map(canonical);
  if (mine === other || other === before) return ours;
  if (mine === before) return theirs;
  if (Array.isArray(ours) && Array.isArray(theirs)) return mergeLists(Array.isArray(base) ? base : [], ours, theirs);
  if ([base, ours, theirs].some((value) => typeof value !== "object")) throw new Conflict();
  const keys = Object.keys({ ...(ours as Fields), ...(theirs as Fields) });
  const merged = keys.map((key) => [
    key,
    mergeValues((base as Fields)[key], (ours as Fields)[key], (theirs as Fields)[key]),
  ]);
  return Object.fromEntries(merged.filter(([, value]) => value !== undefined));
}

/**
 * Merges two revisions of `planmesh.yaml` by what they say, since git takes additions to the end of one list for a conflict.
 * Undefined if both changed one value, or if the result is no valid file.
 */
export function mergeProjectFiles(base: string, ours: string, theirs: string): string | undefined {
  try {
    const files = [base, ours, theirs].map((text) => parseProjectFile(text));
    const [before, mine, other] = files.map(({ graph, settings }) => graph ?? settings);
    const content = (files[1]?.graph ? Graph : ProjectSettings).parse(mergeValues(before, mine, other));
    // With the same content in all three, what still differs is each side's comments and layout.
    const [left, right] = [ours, theirs].map((text) => renderGraph(content, text).split("\n"));
    const regions = diff3Merge(left as string[], renderGraph(content, base).split("\n"), right as string[]);
    const lines = regions.flatMap(({ ok, conflict }) => ok ?? conflict?.a ?? []);
    const text = renderGraph(content, lines.join("\n"));
    parseProjectFile(text);
    return text;
  } catch {
    return undefined;
  }
}
