import { copyFile, mkdir } from "node:fs/promises";
import { join } from "node:path";

export const TREE_SITTER = "node_modules/@vscode/tree-sitter-wasm";

const GRAMMARS = ["python", "javascript", "typescript", "tsx", "go", "rust", "java"];

/** The parser and the grammars that packages/code-map loads, when it first needs each. */
export async function copyTreeSitter(root, folder) {
  const copy = (from, to = from) => copyFile(join(root, TREE_SITTER, "wasm", from), join(folder, to));
  await mkdir(folder, { recursive: true });
  await Promise.all([
    copy("tree-sitter.js", "tree-sitter.cjs"),
    copy("tree-sitter.wasm"),
    ...GRAMMARS.map((grammar) => copy(`tree-sitter-${grammar}.wasm`)),
  ]);
}
