import type { Syntax } from "../syntax.ts";
import { type Chunk, commentsOf, type Edit, edited, leadOf } from "./chunks.ts";

export interface ImportStatement {
  node: Syntax;
  /** The module, as it is written. */
  from: string;
  /** Each name that it binds, with the node that goes if the name does. */
  items: { name: string; node: Syntax }[];
}

/** A chunk that only imports. */
export interface Import {
  chunk: Chunk;
  statements: ImportStatement[];
}

const GONE = "\0";

export const namesOf = (imports: readonly Import[]): string[] =>
  imports.flatMap(({ statements }) => statements.flatMap(({ items }) => items.map(({ name }) => name)));

function removals({ node, items }: ImportStatement, keeps: (name: string) => boolean): Edit[] {
  const gone = items.filter(({ name }) => !keeps(name)).map((item) => item.node);
  return (gone.length === items.length ? [node] : gone).map(({ start, end }) => ({ start, end, text: GONE }));
}

/** Closes the holes that removed items leave in lists and lines. */
function closed(text: string, keepsComments: boolean): string {
  const line = keepsComments ? /^[ \t]*\0\n/gm : /^[ \t]*\0[ \t]*((#|\/\/).*)?\n/gm;
  return text
    .replace(/\0(,[ \t]*\0)+/g, GONE)
    .replace(/\0,/g, GONE)
    .replace(line, "")
    .replace(/, *\0(?=[ \t]*([\n)};#]|from\b))/g, "")
    .replace(/\0[ \t]*/g, "")
    .replace(/, *\{\s*\}(?= from)/, "")
    .replace(/\(\n\n+/, "(\n")
    .replace(/\n\n+(?=\)|\n)/g, "\n");
}

const keepsAny = ({ statements }: Import, keeps: (name: string) => boolean): boolean =>
  statements.some(({ items }) => items.some(({ name }) => keeps(name)));

/** The import as it stays in its file: without the other names, and with every comment. */
export function pruned(each: Import, keeps: (name: string) => boolean): string {
  if (namesOf([each]).every(keeps)) return each.chunk.text;
  if (!keepsAny(each, keeps)) return commentsOf(each.chunk);
  const edits = each.statements.flatMap((statement) => removals(statement, keeps));
  const lead = leadOf(each.chunk);
  return lead + closed(edited(each.chunk, edits).slice(lead.length), true);
}

/** The import as another file needs it. Empty if that needs none of its names. */
export function copied(each: Import, keeps: (name: string) => boolean): string {
  if (!keepsAny(each, keeps)) return "";
  const edits = each.statements.flatMap((statement) => removals(statement, keeps));
  return closed(edited(each.chunk, edits).slice(leadOf(each.chunk).length), false);
}

/** `open a, b close` on one line if it fits, and otherwise one name to a line. */
export function wrapped(
  oneLine: string,
  open: string,
  names: readonly string[],
  close: string,
  indent: string,
): string {
  const WIDTH = 88;
  return oneLine.length <= WIDTH
    ? `${oneLine}\n`
    : `${open}\n${names.map((name) => `${indent}${name},\n`).join("")}${close}\n`;
}
