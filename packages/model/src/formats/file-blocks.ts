import { BadReply } from "../asking.ts";
import { REASONING_END } from "./reasoning.ts";

export interface Block {
  tag: string;
  path: string;
  body: string;
  /** Where a `move` puts the file, or the text of the line that an `insert` goes before. */
  place?: string | undefined;
}

export const OPENING =
  /^([ \t]*)<(file|edit|append|insert)\s+path\s*=\s*(?:"([^"]*)"|'([^']*)')(?:\s+before\s*=\s*["'](.*)["'])?\s*>\s*$/;
const DELETE = /^\s*<(delete)\s+path\s*=\s*["'](.*)["']\s*\/?>\s*$/;
const MOVE = /^\s*<(move)\s+from\s*=\s*["'](.*)["']\s+to\s*=\s*["'](.*)["']\s*\/?>\s*$/;
const FENCE = /^(`{3,}|~{3,})([^`]*)$/;

/** Lines with their ends, so that joining them gives back the same bytes. */
export function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** Splits a reply into its blocks and the text outside them. A tag counts only on a line of its own. */
export function findBlocks(text: string): { blocks: Block[]; outside: string } {
  const lines = linesOf(text);
  let blocks: Block[] = [];
  let outside = "";
  for (let index = 0; index < lines.length; index++) {
    let line = lines[index] ?? "";
    const reasoningEnd = REASONING_END.exec(line);
    if (reasoningEnd && !endsInsideFence(outside, blocks)) {
      [blocks, outside] = [[], ""];
      line = line.slice(reasoningEnd.index + reasoningEnd[0].length);
    }
    const opening = OPENING.exec(line);
    if (!opening) {
      const [, tag, path = "", place] = DELETE.exec(line) ?? MOVE.exec(line) ?? [];
      if (tag) blocks.push({ tag, path, body: "", place });
      else outside += line;
      continue;
    }
    const [, indent = "", tag = "", doubleQuoted, singleQuoted = "", place] = opening;
    const path = doubleQuoted ?? singleQuoted;
    const end = closingLine(lines, index, tag, indent);
    if (end === undefined)
      throw new BadReply(`<${tag} path="${path}"> is never closed. End it with </${tag}> on a line of its own.`);
    blocks.push({ tag, path, body: lines.slice(index + 1, end).join(""), place });
    index = end;
  }
  return { blocks, outside };
}

/** In a lone fenced file, `</think>` is content. */
function endsInsideFence(outside: string, blocks: readonly Block[]): boolean {
  return blocks.length === 0 && (outside.match(/^(```|~~~)/gm)?.length ?? 0) % 2 === 1;
}

/** A file may itself hold such tags: pairs nest, and of several closing lines before the next block the last counts. */
function closingLine(lines: readonly string[], start: number, tag: string, indent: string): number | undefined {
  let depth = 1;
  let end: number | undefined;
  for (let index = start + 1; index < lines.length; index++) {
    const line = lines[index] ?? "";
    const opening = OPENING.exec(line);
    if (end !== undefined && (opening || OPENING.test(line.split(REASONING_END)[1] ?? ""))) break;
    if (opening?.[2] === tag && opening[1] === indent) depth++;
    else if ([`</${tag}>`, `${indent}</${tag}>`].includes(line.trimEnd()) && --depth <= 0) end = index;
  }
  return end;
}

/** The contents of the only fenced block in `text`. */
export function loneFence(text: string): string | undefined {
  const lines = linesOf(text);
  const fences = lines.flatMap((line, index) => {
    const match = FENCE.exec(line.trimEnd());
    return match ? [{ index, mark: match[1] ?? "", labelled: Boolean(match[2]) }] : [];
  });
  const [first] = fences;
  if (!first) return undefined;
  const [last, ...more] = fences.slice(1).filter((fence) => fence.mark.startsWith(first.mark));
  if (!last || last.labelled || more.length > 0 || last !== fences.at(-1)) return undefined;
  return lines.slice(first.index + 1, last.index).join("");
}

/** Takes off one fence around a whole file. Prose may rightly be a single fenced block, so it must say its language. */
export function unwrap(path: string, body: string): string {
  if (/\.(md|mdx|markdown)$/i.test(path)) {
    const wrapped = /^\s*(`{3,})(?:md|markdown)\r?\n(.*\n)\1\s*$/s.exec(body);
    return wrapped?.[2] ?? body;
  }
  // No source file starts with a fence, so fences between the outer two are content.
  const lines = linesOf(body.trim());
  const mark = FENCE.exec(lines[0]?.trimEnd() ?? "")?.[1];
  return mark && lines.length > 1 && lines.at(-1) === mark ? lines.slice(1, -1).join("") : body;
}
