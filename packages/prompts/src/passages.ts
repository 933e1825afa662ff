import { startOf } from "./text.ts";

/** A part of a request that can be cited, as `¶2.3`: the third part of the second request. */
export interface Passage {
  id: string;
  title: string;
  text: string;
}

const LONGEST = 4_000;
const SHORTEST = 500;
/** A request has about this many parts at most, so that its outline stays short. */
const PARTS = 60;
const TITLE_CHARACTERS = 60;
const HEADING = /^#{1,6} /;
/** After a paragraph, a line, a sentence; and anywhere but inside a character. */
const BREAKS = [/(?<=\n\n)/, /(?<=\n)/, /(?<=[.!?] |。)/, /(?=.)/su];

function underHeadings(text: string): string[] {
  const parts = [""];
  let fenced = false;
  for (const line of text.split(/(?<=\n)/)) {
    if (/^(```|~~~)/.test(line)) fenced = !fenced;
    if (!fenced && HEADING.test(line)) parts.push(line);
    else parts[parts.length - 1] += line;
  }
  return parts;
}

function joinWhile(pieces: readonly string[], joins: (last: string, next: string) => boolean): string[] {
  const joined: string[] = [];
  for (const piece of pieces) {
    const last = joined.at(-1);
    if (last !== undefined && joins(last, piece)) joined[joined.length - 1] += piece;
    else joined.push(piece);
  }
  return joined;
}

function divide(text: string, level = 0): string[] {
  const at = BREAKS[level];
  if (text.length <= LONGEST || !at) return [text];
  const pieces = text.split(at).flatMap((piece) => divide(piece, level + 1));
  return joinWhile(pieces, (last, next) => last.length + next.length <= LONGEST);
}

function titleOf(text: string): string {
  const headings = underHeadings(text).flatMap((part) => (HEADING.test(part) ? [part.split("\n")[0]] : []));
  const title = (headings.join(", ").replaceAll(/#+ /g, "") || text).replaceAll(/\s+/g, " ").trim();
  return title.length > TITLE_CHARACTERS ? `${startOf(title, TITLE_CHARACTERS)}…` : title;
}

/** The parts of request number `request`, which together are its whole text. Stored contracts cite their ids. */
export function passagesOf(text: string, request: number): Passage[] {
  const shortest = Math.max(SHORTEST, text.length / PARTS);
  const pieces = underHeadings(text).flatMap((part) => divide(part));
  return joinWhile(pieces, (last) => last.length < shortest).map((part, index) => ({
    id: `${request}.${index + 1}`,
    title: titleOf(part),
    text: part,
  }));
}
