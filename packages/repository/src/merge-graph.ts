// The program that git runs to merge planmesh.yaml or a built README: BASE OURS THEIRS. It writes the result to OURS, or ends with status 1.
import { readFileSync, writeFileSync } from "node:fs";
import { GRAPH_FILE, messageOf } from "@planmesh/contracts";
import { mergeProjectFiles, mergeReadmes } from "@planmesh/graph";
import { openSource, type SourceFile } from "@planmesh/text";

const paths = process.argv.slice(2);
try {
  const files = paths.map((path) => openSource(readFileSync(path), GRAPH_FILE));
  const [base, ours, theirs] = files as [SourceFile, SourceFile, SourceFile];
  const texts = [base.text, ours.text, theirs.text] as const;
  const merged = mergeProjectFiles(...texts) ?? mergeReadmes(...texts);
  if (merged === undefined) process.exitCode = 1;
  else writeFileSync(paths[1] as string, ours.withText(merged));
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
