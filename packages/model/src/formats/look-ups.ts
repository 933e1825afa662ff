import type { LookUp } from "../asking.ts";
import { linesOf, OPENING } from "./file-blocks.ts";
import { REASONING_END } from "./reasoning.ts";

const VERBS = "read|search|docs|words|contract|run";
/** `<read>a.py</read>`; or `<read path="a.py"/>`, which models write by the example of the other tags. */
const TAG = `<(${VERBS})(?:>([\\s\\S]{0,4000}?)</\\1>|\\s+\\w+="([^\\n]{0,4000}?)"\\s*/>)`;

/** The look-ups of a reply, each at the start of a line or straight after another. One that holds a file has none. */
export function findLookUps(reply: string): LookUp[] {
  const text = reply.split(REASONING_END).at(-1) ?? "";
  if ([reply, text].some((part) => linesOf(part).some((line) => OPENING.test(line)))) return [];
  const tags = new RegExp(`(?:^|(?<=</(?:${VERBS})>))[ \\t]*${TAG}`, "gm");
  return [...text.matchAll(tags)].map(([, verb = "", body, attribute = ""]) => ({
    verb,
    argument: (body ?? attribute).trim(),
  }));
}
