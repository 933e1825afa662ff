import { InputError, type Manifest } from "@planmesh/contracts";
import { mergeReadmes, parseGraph, README, renderReadme } from "@planmesh/graph";
import { openSource } from "@planmesh/text";
import type { Draft } from "./draft.ts";
import { graphOf } from "./graph-state.ts";

/** A new README, or the old one with what this run has changed in the graph. A person's words always stay. */
export function readmeOf(draft: Draft): Manifest {
  const { files: shared } = draft.get("shared");
  const { files, graphText, readmeBytes } = draft.get("source");
  const now = renderReadme(graphOf(draft));
  const isReadme = (path: string): boolean => /^readme(\.\w+)?$/i.test(path);
  if (![files, shared].some((it) => Object.keys(it).some(isReadme))) return { [README]: draft.store(now) };
  if (!graphText || !readmeBytes || shared[README] !== files[README]) return {};
  try {
    const found = openSource(Buffer.from(readmeBytes, "base64"), README);
    const merged = mergeReadmes(renderReadme(parseGraph(graphText)), found.text, now);
    return merged === undefined || merged === found.text ? {} : { [README]: draft.store(found.withText(merged)) };
  } catch (error) {
    // It is no text, or its encoding lacks one of the new words.
    if (error instanceof InputError) return {};
    throw error;
  }
}
