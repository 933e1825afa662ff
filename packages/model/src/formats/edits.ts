import { BadReply } from "../asking.ts";
import { linesOf } from "./file-blocks.ts";

const [SEARCH, DIVIDER, REPLACE] = ["<<<<<<< SEARCH", "=======", ">>>>>>> REPLACE"];

/** For each SEARCH/REPLACE of an `<edit>`, the lines between its first marker and its last. */
export function parseEdits(path: string, body: string): string[][] {
  const malformed = new BadReply(
    `An edit of ${path} is malformed. Each has these lines in order: ${SEARCH}, ${DIVIDER}, ${REPLACE}.`,
  );
  const edits: string[][] = [];
  let open: string[] | undefined;
  for (const line of linesOf(body)) {
    const marker = line.trimEnd();
    if (marker === SEARCH) {
      if (open) throw malformed;
      open = [];
    } else if (marker === REPLACE) {
      if (!open?.some(isDivider)) throw malformed;
      edits.push(open);
      open = undefined;
    } else if (open) open.push(line);
    else if (isDivider(line)) throw malformed;
  }
  if (open || edits.length === 0) throw malformed;
  return edits;
}

/** Applies one SEARCH/REPLACE, which must match exactly once. */
export function applyEdit(path: string, text: string, lines: readonly string[]): string {
  // A heading's underline can look like the divider. The divider is then the last with text of the file before it.
  const dividers = lines.flatMap((line, index) => (isDivider(line) ? [index] : []));
  const before = (index: number): string => withLineEnds(text, lines.slice(0, index).join(""));
  const divider = dividers.findLast((index) => text.includes(before(index).trimEnd())) ?? dividers[0] ?? 0;
  let [search, replacement] = [before(divider), withLineEnds(text, lines.slice(divider + 1).join(""))];
  if (!search.trim()) throw new BadReply(`A SEARCH in ${path} is empty. Put in it the lines to replace.`);
  // Whole lines come first: `x = 1` is not made ambiguous by `max = 1`.
  let places = placesOf(`\n${search}`, `\n${text}`);
  if (places.length === 0) {
    [search, replacement] = [search.replace(/\r?\n$/, ""), replacement.replace(/\r?\n$/, "")];
    places = placesOf(search, text);
  }
  const place = onlyPlace(places, `This SEARCH in ${path}`, search);
  return text.slice(0, place) + replacement + text.slice(place + search.length);
}

/** Puts `body` before the one line that holds `anchor`. */
export function insertBefore(path: string, text: string, anchor: string, body: string): string {
  const place = onlyPlace(placesOf(anchor, text), `This "before" in ${path}`, anchor);
  const start = text.slice(0, place).lastIndexOf("\n") + 1;
  return text.slice(0, start) + withLineEnds(text, body) + text.slice(start);
}

export function append(text: string, body: string): string {
  return text + withLineEnds(text, text === "" || text.endsWith("\n") ? body : `\n${body}`);
}

function isDivider(line: string): boolean {
  return line.trimEnd() === DIVIDER;
}

function withLineEnds(text: string, part: string): string {
  return part.replace(/\r?\n/g, text.includes("\r\n") ? "\r\n" : "\n");
}

function onlyPlace([place, second]: number[], subject: string, sought: string): number {
  if (place !== undefined && second === undefined) return place;
  const fault = place === undefined ? "matches nothing. Copy it exactly" : "matches more than once. Quote more";
  throw new BadReply(`${subject} ${fault}:\n${sought.slice(0, 400)}`);
}

/** The first two, overlapping or not. */
function placesOf(search: string, text: string): number[] {
  const first = text.indexOf(search);
  return first < 0 ? [] : [first, text.indexOf(search, first + 1)].filter((place) => place >= 0);
}
