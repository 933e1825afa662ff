import { BadReply } from "../asking.ts";
import { linesOf } from "./file-blocks.ts";

const MARKERS = ["<<<<<<< SEARCH", "=======", ">>>>>>> REPLACE"];

/** Applies the SEARCH/REPLACE blocks of one `<edit>`, in order. Each must match exactly once. */
export function applyEdits(path: string, original: string, body: string): string {
  return parseEdits(path, body).reduce((text, edit) => applyEdit(path, text, edit), original);
}

interface Edit {
  search: string;
  replacement: string;
}

function parseEdits(path: string, body: string): Edit[] {
  const malformed = new BadReply(
    `An edit of ${path} is malformed. Each has these lines in order: ${MARKERS.join(", ")}.`,
  );
  const edits: Edit[] = [];
  let edit: Edit = { search: "", replacement: "" };
  let awaited = 0;
  for (const line of linesOf(body)) {
    const marker = MARKERS.indexOf(line.trimEnd());
    if (marker === awaited) {
      awaited = (awaited + 1) % MARKERS.length;
      if (awaited > 0) continue;
      edits.push(edit);
      edit = { search: "", replacement: "" };
    } else if (marker >= 0) throw malformed;
    else if (awaited === 1) edit.search += line;
    else if (awaited === 2) edit.replacement += line;
  }
  if (awaited !== 0 || edits.length === 0) throw malformed;
  return edits;
}

function applyEdit(path: string, text: string, edit: Edit): string {
  if (!edit.search.trim()) throw new BadReply(`A SEARCH in ${path} is empty. Put in it the lines to replace.`);
  const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
  let [search = "", replacement = ""] = [edit.search, edit.replacement].map((part) => part.replace(/\r?\n/g, lineEnd));
  // Whole lines come first: `x = 1` is not made ambiguous by `max = 1`.
  let places = placesOf(`\n${search}`, `\n${text}`);
  if (places.length === 0) {
    [search, replacement] = [search.replace(/\r?\n$/, ""), replacement.replace(/\r?\n$/, "")];
    places = placesOf(search, text);
  }
  const [place, second] = places;
  if (place === undefined || second !== undefined) {
    const fault =
      place === undefined ? "matches nothing. Copy the lines exactly" : "matches more than once. Add lines around it";
    throw new BadReply(`This SEARCH in ${path} ${fault}, or send the whole file:\n${search.slice(0, 400)}`);
  }
  return text.slice(0, place) + replacement + text.slice(place + search.length);
}

/** The first two, overlapping or not. */
function placesOf(search: string, text: string): number[] {
  const first = text.indexOf(search);
  return first < 0 ? [] : [first, text.indexOf(search, first + 1)].filter((place) => place >= 0);
}
