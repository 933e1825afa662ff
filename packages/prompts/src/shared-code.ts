import { type CodeMap, relevantCode, type ShownFile } from "@planmesh/code-map";
import type { PathKind } from "@planmesh/targets";
import type { PromptContext } from "./briefing.ts";
import type { FileTree } from "./file-tree.ts";
import { fenced } from "./text.ts";

/** The code in the shared start: this much, and more for a longer request. */
const CODE_CHARACTERS = 6_000;
const MOST_CODE_CHARACTERS = 48_000;
/** Providers cache no start of under 1,024 tokens, so one of this length costs less than one a little shorter. */
const CACHED_CHARACTERS = 4_300;
const SMALL_FILE_LINES = 80;
/** A long request touches most of a program. Up to this many times its length, all the source is shown, and up to half as much, all the tests. */
const WHOLE_SOURCE_TIMES = 10;
/** So much source is shown whole for any request. In parts it costs nearly as much, and look-ups besides. */
const SMALL_SOURCE_CHARACTERS = 12_000;
const SMALL_MANIFEST_CHARACTERS = 600;
const SHORT_LINE_CHARACTERS = 20;

export interface SharedCode {
  code: string;
  /** The lines that `code` holds. */
  shown: readonly ShownFile[];
}

/** A longer request touches more code. No share of a prompt takes more than about an eighth of the window. */
export function roomFor({ windowTokens }: PromptContext, request: string, least: number): number {
  return Math.min(least + 2 * request.length, MOST_CODE_CHARACTERS, windowTokens / 2);
}

/** Whole small files, source first, that add at least `wanted` characters. None if there are too few. */
async function filesToFill(
  base: FileTree,
  map: CodeMap,
  shown: readonly ShownFile[],
  wanted: number,
): Promise<Map<string, string>> {
  const small = map.files.filter(
    ({ path, lines }) => lines && lines <= SMALL_FILE_LINES && !shown.some((it) => it.path === path),
  );
  const candidates = ["source", "test", "manifest"].flatMap((kind) => small.filter((file) => file.kind === kind));
  const files = new Map<string, string>();
  let missing = wanted;
  for (const { path } of candidates) {
    if (missing <= 0) break;
    const text = await base.text(path);
    if (!text?.trim() || text.length > CACHED_CHARACTERS) continue;
    files.set(path, text);
    missing -= text.length;
  }
  return missing > 0 ? new Map() : files;
}

/** All the files of a kind, or none if they don't fit. */
async function allOf(kind: PathKind, base: FileTree, map: CodeMap, room: number): Promise<Map<string, string>> {
  const files = map.files.filter((file) => file.kind === kind && file.lines);
  if (files.reduce((sum, { lines = 0 }) => sum + lines, 0) * SHORT_LINE_CHARACTERS > room) return new Map();
  const texts = await base.texts(files.map(({ path }) => path));
  return lengthOf(texts) <= room ? texts : new Map();
}

const lengthOf = (texts: ReadonlyMap<string, string>): number => [...texts.values()].join("").length;

/** The code that every call of a change gets. `before` is the length of the text that it follows. */
export async function sharedCode(
  context: PromptContext,
  base: FileTree,
  map: CodeMap,
  request: string,
  before: number,
): Promise<SharedCode> {
  const room = Math.min(Math.max(WHOLE_SOURCE_TIMES * request.length, SMALL_SOURCE_CHARACTERS), context.windowTokens);
  const sources = await allOf("source", base, map, room);
  const others = async (): Promise<[string, string][]> => [
    ...(await allOf("test", base, map, room / 2)),
    ...(await allOf("manifest", base, map, SMALL_MANIFEST_CHARACTERS)),
  ];
  const all = new Map([...sources, ...(sources.size > 0 ? await others() : [])]);
  const relevant =
    all.size > 0
      ? { text: "", files: [] }
      : await relevantCode(map, request, (paths) => base.bytes(paths), roomFor(context, request, CODE_CHARACTERS));
  const wholeFiles = (paths: Iterable<string>): ShownFile[] =>
    [...paths].map((path) => ({ path, whole: true, ranges: [] }));
  const shown = [...relevant.files, ...wholeFiles(all.keys())];
  const length = before + relevant.text.length + lengthOf(all);
  const more = await filesToFill(base, map, shown, CACHED_CHARACTERS - length);
  const texts = [...all, ...more].flatMap(([path, text]) => (text.trim() ? fenced(path, text) : []));
  return {
    code: [relevant.text, ...texts].join("\n\n").trim(),
    shown: [...shown, ...wholeFiles(more.keys())],
  };
}
