import { InputError } from "@planmesh/contracts";
import { decodeText } from "@planmesh/text";
import type { CodeMap, MappedFile, ReadFiles } from "./code-map.ts";
import { type Match, matchingCode, withHelpers } from "./matches.ts";
import { nearestTests } from "./nearest-tests.ts";
import { parse } from "./parse.ts";
import {
  type Passage,
  passageScore,
  passagesOf,
  type Source,
  sourceOf,
  textOf,
  withoutDocumentation,
} from "./passages.ts";
import { isSpelledOut, type Query, queryOf } from "./query.ts";
import { fenced, Selection, type ShownFile, withGaps } from "./selection.ts";

export interface RelevantCode {
  /** For the prompt. Empty if nothing matches. */
  text: string;
  files: ShownFile[];
}

const FILES_READ = 12;
const SMALL_FILE = 1_500;
/** A passage that scores less than this share of the best is not worth its characters. */
const CUT_OFF = 0.4;
const SURE_CUT_OFF = 0.65;
/** Where each part must end, as a share of the characters. */
const UNTIL = { code: 0.68, imports: 0.76, tests: 0.95 };

/**
 * The code that bears on a request, word for word, and the tests that are nearest to it. It takes at most
 * `characters`, and fewer where little matches. The same map and request give the same text.
 */
export async function relevantCode(
  map: CodeMap,
  request: string,
  read: ReadFiles,
  characters: number,
): Promise<RelevantCode> {
  const query = queryOf(map, request);
  const load = (files: readonly MappedFile[]) => loadSources(files, read);
  const matches = await matchingCode(map, query, load, Math.max(FILES_READ, characters / 1_000));
  const selection = new Selection(fenced);
  select(selection, matches, query, characters * UNTIL.code);
  const likeliest = new Set(matches.slice(0, 3).map(({ item }) => item.source));
  for (const source of selection.sources) {
    if (likeliest.has(source)) selection.addImports(source, characters * UNTIL.imports);
  }
  const shown = matches.map(({ item }) => item).filter(({ source, within }) => selection.has(source) && within[0]);
  const tests = await nearestTests(map, query, shown.slice(0, 3), load);
  addTests(selection, tests, query, Math.min(characters * UNTIL.tests, selection.size + characters * 0.3));
  const others = pointers(selection, matches, characters - selection.size);
  return { text: [selection.toString(), others].filter(Boolean).join("\n\n"), files: selection.files };
}

/** One file's text in at most `characters`: whole if it fits, or else what matches the request, and its imports. */
export async function excerpt(
  map: CodeMap,
  path: string,
  text: string,
  request: string,
  characters: number,
): Promise<string> {
  if (text.length <= characters) return text;
  const query = queryOf(map, request);
  // The text may be newer than the map.
  const source = sourceOf(path, text, (await parse(path, text)).declarations);
  const passages = passagesOf(source);
  const selection = new Selection(withGaps);
  const matches = withHelpers(passages, (passage) => passageScore(query, passage));
  select(selection, matches, query, characters * 0.75);
  selection.addImports(source, characters * 0.9);
  // Something new usually goes at one end.
  for (const passage of [passages.at(-1), passages[0]]) {
    if (passage) selection.addPassage(passage, Math.min(characters, selection.size + SMALL_FILE));
  }
  return selection.toString() || withGaps(source, []).slice(0, characters);
}

async function loadSources(files: readonly MappedFile[], read: ReadFiles): Promise<Source[]> {
  const contents = files.length > 0 ? await read(files.map(({ path }) => path)) : undefined;
  return files.flatMap(({ path, declarations }) => {
    const bytes = contents?.get(path);
    try {
      return bytes && !bytes.includes(0) ? sourceOf(path, decodeText(bytes), declarations) : [];
    } catch (error) {
      if (error instanceof InputError) return [];
      throw error;
    }
  });
}

function select(selection: Selection, matches: readonly Match[], query: Query, limit: number): void {
  const best = matches[0]?.score ?? 0;
  const isAskedFor = ({ within }: Passage) => isSpelledOut(query, within.at(-1));
  // The request names the function that matches best, so less of the rest is worth showing.
  const isSure = matches.slice(0, 1).some(({ item }) => isAskedFor(item));
  for (const [rank, { item, score }] of matches.slice(0, 200).entries()) {
    if (score < best * CUT_OFF) break;
    if (isSure && !isAskedFor(item) && score < best * SURE_CUT_OFF) continue;
    const { source } = item;
    const everything = [1, source.lines.length] as const;
    const isSmall = rank < 2 && textOf(source, everything).length <= SMALL_FILE;
    if (isSmall && selection.add(source, [everything], limit)) continue;
    // A weaker match may take only a part of the room that is left.
    const room = selection.size + (limit - selection.size) * (rank === 0 ? 1 : Math.min(1, (score / best) ** 1.5));
    const ranges = withoutDocumentation(item, rank === 0 ? 30 : 5);
    if (selection.addPassage(item, Math.min(limit, Math.max(room, selection.size + 400)), ranges) || rank > 2) continue;
    selection.addPartOf(item, query, selection.size + (limit - selection.size) * (rank === 0 ? 0.7 : 0.5));
  }
}

function addTests(selection: Selection, tests: readonly Passage[], query: Query, limit: number): void {
  const [first] = tests;
  if (!first) return;
  // A file that holds both the code and its tests is shown once.
  const source = selection.sources.find(({ path }) => path === first.source.path) ?? first.source;
  const [nearest = first, ...others] = tests.map((test) => ({ ...test, source }));
  const half = (selection.size + limit) / 2;
  if (!selection.addPassage(nearest, (half + limit) / 2)) {
    const { line = 1 } = nearest.within.at(-1) ?? {};
    selection.addPassage({ ...nearest, range: [line, line + 3] }, limit);
    selection.addPartOf(nearest, query, half);
  }
  selection.addImports(source, limit);
  for (const test of others.slice(0, 1)) selection.addPassage(test, limit);
}

/** Where the next best matches are, for a look-up. */
function pointers(selection: Selection, matches: readonly Match[], characters: number): string {
  const hidden = matches
    .filter(({ item }) => item.declares && !selection.has(item.source, [item.range[1], item.range[1]]))
    .slice(0, 6);
  const byPath = new Map<string, string[]>();
  let text = "";
  for (const { source, within, range } of hidden.map(({ item }) => item)) {
    const entry = `${within.map(({ name }) => name).join(".")} ${range.join("-")}`;
    byPath.set(source.path, [...(byPath.get(source.path) ?? []), entry]);
    const lines = [...byPath].map(([path, entries]) => `${path}: ${entries.join(", ")}`);
    const longer = ["Not shown, and perhaps related (with their lines):", ...lines].join("\n");
    if (longer.length > characters) break;
    text = longer;
  }
  return text;
}
