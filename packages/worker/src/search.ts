import type { FileTree } from "@planmesh/prompts";
import { kindOfPath, type PathKind } from "@planmesh/targets";

const MATCHES = 40;
const MATCHES_PER_FILE = 8;
const LINE_CHARACTERS = 160;
const FILES_AT_ONCE = 200;
const ORDER: readonly PathKind[] = ["source", "test", "manifest", "other", "lock"];

/** Serves `<search>`: the lines and the paths that hold a text, source first. Case counts if the text has a capital. */
export async function search(tree: FileTree, sought: string): Promise<string> {
  if (!sought || sought.includes("\n")) return "Give some text, on one line.";
  const fold = (text: string): string => (/\p{Lu}/u.test(sought) ? text : text.toLowerCase());
  const all = tree.paths.map((path) => ({ path, kind: kindOfPath(path) }));
  const paths = ORDER.flatMap((kind) => all.filter((file) => file.kind === kind).map(({ path }) => path));
  const found = paths.filter((path) => fold(path).includes(sought)).slice(0, MATCHES_PER_FILE);
  let matches = 0;
  for (let start = 0; start < paths.length; start += FILES_AT_ONCE) {
    for (const [path, bytes] of await tree.bytes(paths.slice(start, start + FILES_AT_ONCE))) {
      const text = bytes.includes(0) ? "" : new TextDecoder().decode(bytes);
      if (!fold(text).includes(sought)) continue;
      if (matches >= MATCHES) return [...found, "There are more. Search for something longer."].join("\n");
      const lines = text.split("\n").flatMap((line, index) => {
        const place = fold(line).indexOf(sought);
        const from = line.length > LINE_CHARACTERS ? Math.max(0, place - LINE_CHARACTERS / 2) : 0;
        return place < 0
          ? []
          : [`  ${index + 1}: ${line.slice(from, from + LINE_CHARACTERS).trim()}`.replace(/\p{Cs}/gu, "")];
      });
      const more = lines.length > MATCHES_PER_FILE ? [`  and ${lines.length - MATCHES_PER_FILE} more`] : [];
      found.push(`${path}:`, ...lines.slice(0, MATCHES_PER_FILE), ...more);
      matches += Math.min(lines.length, MATCHES_PER_FILE);
    }
  }
  return found.join("\n") || "No file holds it.";
}
