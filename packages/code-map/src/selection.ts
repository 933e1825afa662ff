import type { Declaration } from "./code-map.ts";
import { type Passage, pieces, type Range, rangeScore, type Source, textOf } from "./passages.ts";
import { type Query, ranked } from "./query.ts";

/** The lines of one file that a prompt holds. */
export interface ShownFile {
  path: string;
  whole: boolean;
  ranges: Range[];
}

const IMPORT = /^(import|from|package|(pub )?(use|mod)|extern crate|#include)\b|^(const|let|var) .*\brequire\(/;
/** A line of documentation that only starts like an import. */
const PROSE = /^(import|from|use)(?!.*(["';]| as | import ))( [A-Za-z]+){3}/;
const MAX_GAP_NAMES = 6;
const MAX_IMPORT_CHARACTERS = 700;
/** Lines that are hardly longer together than their marker are shown. */
const SHORT_GAP = 60;

/** Lines chosen from files, which never render to more than a number of characters. */
export class Selection {
  private readonly chosen = new Map<Source, { ranges: Range[]; size: number }>();

  constructor(private readonly render: (source: Source, ranges: readonly Range[]) => string) {}

  get size(): number {
    return [...this.chosen.values()].reduce((total, { size }) => total + size, 0);
  }

  has(source: Source, [first, last]: Range = [Infinity, 0]): boolean {
    return this.chosen.get(source)?.ranges.some((range) => range[0] <= first && last <= range[1]) ?? false;
  }

  /** Adds the lines, unless the whole would then be above `limit`. */
  add(source: Source, added: readonly Range[], limit: number): boolean {
    const before = this.chosen.get(source) ?? { ranges: [], size: 0 };
    const ranges = merged(source, [...before.ranges, ...added]);
    const size = this.render(source, ranges).length + 2;
    if (ranges.length === 0 || this.size - before.size + size > limit) return false;
    this.chosen.set(source, { ranges, size });
    return true;
  }

  /** With the line that declares each declaration around it. */
  addPassage({ source, range, within }: Passage, limit: number, ranges: readonly Range[] = [range]): boolean {
    return this.add(source, [...ranges, ...within.map(({ line }): Range => [line, line])], limit);
  }

  /** Of a passage that is too long, its header and the pieces that match best. */
  addPartOf(passage: Passage, query: Query, limit: number): void {
    const { source } = passage;
    for (const { item } of ranked(pieces(source, passage.range, 8), (range) => rangeScore(query, source, range))) {
      this.addPassage({ ...passage, range: item }, limit);
    }
  }

  addImports(source: Source, limit: number): void {
    const statements = importStatements(source);
    const length = (ranges: Range[]) => ranges.map((range) => textOf(source, range)).join("\n").length;
    if (length(statements) <= MAX_IMPORT_CHARACTERS && this.add(source, statements, limit)) return;
    // Of a long list, those that the shown code uses.
    const shown = (this.chosen.get(source)?.ranges ?? []).map((range) => textOf(source, range)).join("\n");
    const used = new Set(shown.match(/\w+/g));
    const namesOf = (range: Range) =>
      textOf(source, range)
        .replace(/^from \S+|\bfrom\s*["'].*|\b(import|as|use|const|var|type)\b/g, "")
        .match(/\w+/g) ?? [];
    const needed = statements.filter((range) => namesOf(range).some((name) => used.has(name)));
    const room = Math.min(limit, this.size + MAX_IMPORT_CHARACTERS);
    for (const range of needed) this.add(source, [range], room);
  }

  get sources(): Source[] {
    return [...this.chosen.keys()];
  }

  get files(): ShownFile[] {
    return [...this.chosen].map(([source, { ranges }]) => ({
      path: source.path,
      whole: isWhole(source, ranges),
      ranges,
    }));
  }

  toString(): string {
    return [...this.chosen].map(([source, { ranges }]) => this.render(source, ranges)).join("\n\n");
  }
}

const isWhole = ({ lines }: Source, [range]: readonly Range[]) => range?.[0] === 1 && range[1] >= lines.length;

function merged(source: Source, ranges: readonly Range[]): Range[] {
  const isShort = (first: number, last: number) => last - first < 9 && textOf(source, [first, last]).length < SHORT_GAP;
  const result: [number, number][] = [];
  for (const [first, last] of ranges.toSorted((a, b) => a[0] - b[0])) {
    const open = result.at(-1);
    if (open && isShort(open[1] + 1, first - 1)) open[1] = Math.max(open[1], last);
    else result.push([!open && isShort(1, first - 1) ? 1 : first, last]);
  }
  const final = result.at(-1);
  if (final && isShort(final[1] + 1, source.lines.length)) final[1] = source.lines.length;
  return result;
}

/** Those at the margin, each to its closing bracket. */
function importStatements({ lines }: Source): Range[] {
  const statements: Range[] = [];
  for (const [index, line] of lines.entries()) {
    if (!IMPORT.test(line) || PROSE.test(line) || /^(pub )?mod .*\{/.test(line)) continue;
    const length = /[({]\s*$/.test(line) ? lines.slice(index, index + 200).findIndex((next) => /^[)}]/.test(next)) : 0;
    statements.push([index + 1, index + 1 + Math.max(0, length)]);
  }
  return statements;
}

/** What a short gap declares, so that it can be looked up by name. */
function namesIn({ declarations }: Source, [first, last]: Range): string {
  const isInside = ({ line, end }: Declaration) => first <= line && end <= last;
  const inside = (among: readonly Declaration[]): Declaration[] =>
    among.flatMap((each) => (isInside(each) ? each : inside(each.children ?? [])));
  const hidden = inside(declarations);
  if (hidden.length === 0 || hidden.length > MAX_GAP_NAMES || hidden.some(({ signature }) => !signature)) return "";
  return `: ${[...new Set(hidden.map(({ name }) => name))].join(", ")}`;
}

/** The lines as they are, with a marker for each run that is left out. */
export function withGaps(source: Source, ranges: readonly Range[]): string {
  const parts: string[] = [];
  let next = 1;
  const gapUntil = (last: number) =>
    last >= next && parts.push(`[lines ${next}-${last} left out${namesIn(source, [next, last])}]`);
  for (const range of ranges) {
    gapUntil(range[0] - 1);
    parts.push(textOf(source, range));
    next = range[1] + 1;
  }
  gapUntil(source.lines.length);
  return parts.join("\n");
}

/** The path, then the lines in a fence that nothing in them can close. */
export function fenced(source: Source, ranges: readonly Range[]): string {
  const text = withGaps(source, ranges);
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${source.path}${isWhole(source, ranges) ? "" : " (in part)"}\n${fence}\n${text}\n${fence}`;
}
