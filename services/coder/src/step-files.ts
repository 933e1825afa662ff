import { posix } from "node:path";
import { type CodeMap, type Declaration, excerpt, findDeclarations, importsOf } from "@planmesh/code-map";
import { fenced, type RepositoryBriefing } from "@planmesh/prompts";
import { kindOfPath } from "@planmesh/targets";

/** Where an addition goes, or an import. */
const EDGE_LINES = 6;
const CHANGELOG_LINES = 20;
const NAMED_DECLARATIONS = 8;

const NEIGHBOUR_LINES = 8_000;

type Range = readonly [number, number];

export interface View {
  /** The step's intent, which names what it will change. */
  intent: string;
  request: string;
  characters: number;
  /** The reader will write this file, and so needs to see how it starts and ends. */
  writes: boolean;
}

/** A plain word of the sentence is no name: one is in backquotes, is called, or is spelt as only code is. */
function namedIn(intent: string, map: CodeMap, path: string): Declaration[] {
  const names = intent.match(/(?<=`)[\w.]+|[\w.]+(?=\()|\w*(?:[a-z][A-Z]|_|\w\.\w)[\w.]*\w|(?<=\w )[A-Z]\w+/g) ?? [];
  return [...new Set(names)]
    .flatMap((name) => findDeclarations(map, name, path).slice(0, 2))
    .filter(({ kind }) => kind !== "suite")
    .slice(0, NAMED_DECLARATIONS);
}

/** The modules that a step is likeliest to copy from: those that its files import, then those beside them. */
export function neighboursOf(map: CodeMap, paths: readonly string[]): string[] {
  const imported = new Set(paths.flatMap((path) => importsOf(map, path)));
  const folders = new Set(paths.map((path) => posix.dirname(path)));
  const sources = map.files.filter(({ path, kind, lines }) => kind === "source" && lines && !paths.includes(path));
  const beside = sources.filter(({ path }) => !imported.has(path) && folders.has(posix.dirname(path)));
  let room = NEIGHBOUR_LINES;
  return [...sources.filter(({ path }) => imported.has(path)), ...beside].flatMap(({ path, lines = 0 }) => {
    room -= lines;
    return room >= 0 ? path : [];
  });
}

/** What a step's writer needs of one old file and the shared start does not hold. Empty if that is nothing. */
export async function viewOf(briefing: RepositoryBriefing, path: string, view: View): Promise<string> {
  const { base, map } = briefing;
  if (!base.hashOf(path)) return view.writes ? `${path} is new.` : "";
  const text = await base.text(path);
  if (text === undefined) return `${path} is not text.`;
  const { whole, ranges: shown = [] } = briefing.shown.find((file) => file.path === path) ?? {};
  const isCode = ["source", "test"].includes(kindOfPath(path));
  if (whole || (!view.writes && !isCode)) return "";
  // A new entry goes at the top, whatever the old ones have in common with it.
  const isChangelog = /(^|\/)(change(s|log)|history|news|releases?)(\.(md|rst|txt))?$/i.test(path);
  if (shown.length === 0 && !isChangelog) {
    return fenced(path, await excerpt(map, path, text, `${view.intent}\n${view.request}`, view.characters));
  }

  const lines = text.replace(/\n$/, "").split("\n");
  const wanted = new Set<number>();
  const sizeOf = (numbers: Iterable<number>): number => [...numbers].map((at) => lines[at - 1]).join("\n").length;
  const want = ([first, last]: Range): void => {
    const numbers = Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
    const added = numbers.filter((at) => !shown.some(([from, to]) => from <= at && at <= to));
    if (sizeOf(new Set([...wanted, ...added])) <= view.characters) for (const at of added) wanted.add(at);
  };
  if (isChangelog) for (let at = 1; at <= Math.min(CHANGELOG_LINES, lines.length); at++) want([at, at]);
  else if (view.writes && kindOfPath(path) !== "test") want([1, lines.length]);
  for (const { start, end } of namedIn(view.intent, map, path)) want([start, end]);
  if (view.writes && !isChangelog) want([Math.max(1, lines.length - EDGE_LINES + 1), lines.length]);
  const parts = [...wanted]
    .sort((a, b) => a - b)
    .flatMap((at) => [...(wanted.has(at - 1) ? [] : [`[from line ${at} of ${lines.length}]`]), lines[at - 1]]);
  return parts.length > 0 ? fenced(shown.length > 0 ? `More of ${path}` : path, parts.join("\n")) : "";
}
