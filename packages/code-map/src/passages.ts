import type { Declaration } from "./code-map.ts";
import { nameScore, pairsOf, type Query, sum, textScore } from "./query.ts";
import { countTerms } from "./terms.ts";

/** First and last line. */
export type Range = readonly [number, number];

export interface Source {
  path: string;
  lines: readonly string[];
  declarations: readonly Declaration[];
}

/** Lines that are shown together or not at all: a declaration, or what lies between two. */
export interface Passage {
  source: Source;
  range: Range;
  /** The declarations that it lies in, outermost first. */
  within: readonly Declaration[];
  /** Whether it is the last of those, or that one's beginning. */
  declares: boolean;
}

/** Lines outside any function are cut into pieces of about this many. */
const PIECE_LINES = 25;
const USUAL_CHARACTERS = 700;

export function sourceOf(path: string, text: string, declarations: readonly Declaration[] = []): Source {
  return { path, lines: text.replace(/\n$/, "").split("\n"), declarations };
}

export const textOf = ({ lines }: Source, [first, last]: Range): string => lines.slice(first - 1, last).join("\n");

export function passagesOf(source: Source): Passage[] {
  const inside = (declarations: readonly Declaration[], [first, last]: Range, within: Declaration[]): Passage[] => {
    const passages: Passage[] = [];
    const between = (range: Range) =>
      pieces(source, range).map((piece) => {
        const line = within.at(-1)?.line ?? 0;
        return { source, range: piece, within, declares: piece[0] <= line && line <= piece[1] };
      });
    let next = first;
    for (const declaration of declarations) {
      const { start, end, children, kind } = declaration;
      const path = [...within, declaration];
      passages.push(...between([next, start - 1]));
      if (children && (kind !== "function" || end - start > 100))
        passages.push(...inside(children, [start, end], path));
      else passages.push({ source, range: [start, end], within: path, declares: true });
      next = end + 1;
    }
    return [...passages, ...between([next, last])];
  };
  return inside(source.declarations, [1, source.lines.length], []);
}

/** Cuts at blank lines where it can, and drops those at each end. */
export function pieces({ lines }: Source, [first, last]: Range, size = PIECE_LINES): Range[] {
  const ranges: [number, number][] = [];
  for (let line = first; line <= last; line++) {
    if (!lines[line - 1]?.trim()) continue;
    const open = ranges.at(-1);
    const most = open && open[1] === line - 1 ? 2 * size : size;
    if (open && line - open[0] < most) open[1] = line;
    else ranges.push([line, line]);
  }
  return ranges;
}

/** A passage's lines without the bulk of its documentation, above it or in a docstring, if that is over `most` lines. */
export function withoutDocumentation({ source, range, within, declares }: Passage, most: number): Range[] {
  const [first, last] = range;
  const line = declares ? (within.at(-1)?.line ?? first) : first;
  const indexFrom = (from: number, pattern: RegExp) => {
    const found = source.lines.slice(from - 1, last).findIndex((text) => pattern.test(text));
    return found < 0 ? Infinity : from + found;
  };
  const opening = source.path.endsWith(".py") && declares ? indexFrom(line, /:\s*(#.*)?$/) + 1 : Infinity;
  if (/^\s*r?"""(?!.*""")/.test(source.lines[opening - 1] ?? "")) {
    const closing = indexFrom(opening + 1, /"""/);
    if (closing > last || closing - opening <= most) return [range];
    return [
      [first, opening + 1],
      [closing, last],
    ];
  }
  const code = Math.min(line, indexFrom(first, /^\s*(@|#\[|[^\s/*#])/));
  return [code - first > most ? [code, last] : range];
}

export function rangeScore(query: Query, source: Source, range: Range): number {
  const text = textOf(source, range);
  const score = textScore(query, countTerms(text), text.length / USUAL_CHARACTERS);
  if (score === 0) return 0;
  const shared = [...pairsOf(text)].filter((pair) => query.pairs.has(pair));
  return score + sum(shared.flatMap((pair) => pair.split(" ")).map((term) => query.weights.get(term) ?? 0)) / 4;
}

export function passageScore(query: Query, { source, range, within, declares }: Passage): number {
  const names = within.map(({ name }) => nameScore(query, name));
  const own = declares ? (names.pop() ?? 0) : 0;
  return rangeScore(query, source, range) + own + sum(names) * 0.7;
}
