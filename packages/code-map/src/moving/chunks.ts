import { descendants, isComment, type Syntax } from "../syntax.ts";

/** Whole lines of a file: a top-level statement, with the comments above and beside it. */
export interface Chunk {
  /** The blank lines before it. */
  gap: string;
  text: string;
  /** Where `text` starts in the file. */
  start: number;
  /** More than one only where they share a line. */
  nodes: [Syntax, ...Syntax[]];
}

/** Joined in order, these are the file again. */
export interface Chunks {
  /** Comments that are about the whole file. */
  head: string;
  chunks: Chunk[];
  tail: string;
}

export interface Edit {
  start: number;
  end: number;
  text: string;
}

const isStatement = (node: Syntax): boolean =>
  node.named && !isComment(node) && !/^(attribute_item|hash_bang_line|shebang)$/.test(node.type);

/** The first statement keeps only the comments that touch it, and are not the file's own. */
function headEnd(text: string, { children }: Syntax): number {
  const first = children.findIndex(isStatement);
  let top = children[first];
  for (const above of children.slice(0, Math.max(0, first)).reverse()) {
    if (!top || above.lastLine < top.line - 1 || /^(#!|\/[/*]!|#.*coding[:=])/.test(above.text)) break;
    top = above;
  }
  return top ? text.slice(0, text.lastIndexOf("\n", top.start) + 1).replace(/\n\s*$/, "\n").length : text.length;
}

/** `text` ends in a line end. */
export function chunksOf(root: Syntax, text: string): Chunks {
  const head = text.slice(0, headEnd(text, root));
  const spans: { nodes: Chunk["nodes"]; end: number }[] = [];
  for (const node of root.children.filter((it) => it.named)) {
    const [last, end] = [spans.at(-1), text.indexOf("\n", node.end - 1) + 1];
    if (last && node.start < last.end) {
      last.end = Math.max(last.end, end);
      if (isStatement(node)) last.nodes.push(node);
    } else if (isStatement(node)) spans.push({ nodes: [node], end });
  }
  const chunks = spans.map(({ nodes, end }, index) => {
    const from = spans[index - 1]?.end ?? head.length;
    const gap = /^([ \t]*\n)*/.exec(text.slice(from, end))?.[0] ?? "";
    return { gap, text: text.slice(from + gap.length, end), start: from + gap.length, nodes };
  });
  return { head, chunks, tail: text.slice(spans.at(-1)?.end ?? head.length) };
}

/** The text that starts at `start` of its file, with edits that don't overlap. */
export function edited({ text, start }: Pick<Chunk, "text" | "start">, edits: readonly Edit[]): string {
  return edits
    .toSorted((a, b) => b.start - a.start)
    .reduce((now, edit) => now.slice(0, edit.start - start) + edit.text + now.slice(edit.end - start), text);
}

export const insertion = (at: number, text: string): Edit => ({ start: at, end: at, text });
export const replacement = ({ start, end }: Pick<Syntax, "start" | "end">, text: string): Edit => ({
  start,
  end,
  text,
});

/** The comments and attributes above a chunk's statement. */
export const leadOf = ({ text, start, nodes }: Chunk): string => text.slice(0, nodes[0].start - start);

export const linesOf = ({ gap, text }: Chunk): number => (gap + text).split("\n").length - 1;

/** All of a chunk's comments, one to a line. */
export function commentsOf(chunk: Chunk): string {
  const last = chunk.nodes.at(-1) as Syntax;
  const inner = chunk.nodes.flatMap((node) => descendants(node).filter(isComment)).map(({ text }) => text);
  const beside = chunk.text.slice(last.end - chunk.start).replace(/^[\s;]+/, "");
  return leadOf(chunk) + inner.map((text) => `${text}\n`).join("") + beside;
}

/** Those of `all` that `textOf` gives a text. Where some are left out, the widest gap among them parts their neighbours. */
export function joined<Each extends { chunk: Chunk }>(
  all: readonly Each[],
  textOf: (each: Each) => string | false | undefined,
): string {
  let [result, gap] = ["", ""];
  for (const each of all) {
    const text = textOf(each);
    if (each.chunk.gap.length > gap.length) gap = each.chunk.gap;
    if (!text) continue;
    result += gap + text;
    gap = "";
  }
  return result;
}

export const trimmed = (text: string): string => text.replace(/^\n+/, "");

/** Blocks of lines with one blank line between them. Empty ones are left out. */
export const paragraphs = (...blocks: string[]): string => blocks.map(trimmed).filter(Boolean).join("\n");

/** A model's text as one line that can't end a comment or a docstring, or be a directive. */
export const plainLine = (text: string): string =>
  text
    .replace(/[\s\p{Cc}]+/gu, " ")
    .replaceAll("\\", "/")
    .replaceAll('"', "'")
    .replace(/^\W+/, "")
    .replace(/coding(?=[:=])/g, "coding ")
    .trim();

/** The paragraphs of a file's head that state its licence, which hold for what is moved out of it too. */
export function licenceIn(head: string): string {
  const blocks =
    head.replace(/^(#!|\/\/!|\/\/go:build|\/\/ \+build).*\n/gm, "").match(/\/\*[\s\S]*?\*\/\n|(.+\n)+/g) ?? [];
  return paragraphs(...blocks.filter((block) => /copyright|licen[cs]e/i.test(block)));
}
