import { posix } from "node:path";
import type { Section } from "@planmesh/model";
import type { FileTree } from "./file-tree.ts";
import { startOf } from "./text.ts";

const NAMES = ["AGENTS.md", "CLAUDE.md"];
const RULES_CHARACTERS = 32_000;

async function rulesIn(tree: FileTree, folder: string): Promise<Section[]> {
  const path = NAMES.map((name) => posix.join(folder, name)).find((it) => tree.hashOf(it));
  const text = path && (await tree.text(path));
  if (!text) return [];
  const ifCut = `Read the rest with <read>${path}</read>, or a range of its lines.`;
  const shown = text.length > RULES_CHARACTERS ? `${startOf(text, RULES_CHARACTERS)}\n${ifCut}` : text;
  return [{ title: `House rules (${path})`, text: shown.trim(), expendable: 1, ifCut }];
}

/** The project's `AGENTS.md`, or its `CLAUDE.md` where that is all there is. */
export function houseRules(tree: FileTree): Promise<Section[]> {
  return rulesIn(tree, ".");
}

/** The same, of each folder below the top that holds one of `paths`. */
export async function folderRules(tree: FileTree, paths: readonly string[]): Promise<Section[]> {
  const above = (path: string): string[] =>
    path.includes("/") ? [...above(posix.dirname(path)), posix.dirname(path)] : [];
  const folders = [...new Set(paths.flatMap(above))];
  return (await Promise.all(folders.map((folder) => rulesIn(tree, folder)))).flat();
}
