import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type * as TreeSitter from "@vscode/tree-sitter-wasm";

const PARSE_MILLISECONDS = 10_000;

let library: Promise<{ api: typeof TreeSitter; folder: string }> | undefined;
const parsers = new Map<string, Promise<TreeSitter.Parser>>();

/** The library finds its WebAssembly beside its own file, so the build copies it beside the bundle and not into it. */
async function loadLibrary(): NonNullable<typeof library> {
  const load = createRequire(import.meta.url);
  const shipped = join(import.meta.dirname, "tree-sitter", "tree-sitter.cjs");
  const file = existsSync(shipped) ? shipped : load.resolve("@vscode/tree-sitter-wasm");
  const api: typeof TreeSitter = load(file);
  await api.Parser.init();
  return { api, folder: dirname(file) };
}

async function loadParser(grammar: string): Promise<TreeSitter.Parser> {
  library ??= loadLibrary();
  const { api, folder } = await library;
  return new api.Parser().setLanguage(await api.Language.load(join(folder, `tree-sitter-${grammar}.wasm`)));
}

/** What `use` makes of the text's syntax tree, which lasts only for that call. Nothing, if it is too slow or too deep. */
export async function withTree<T>(
  grammar: string,
  text: string,
  use: (root: TreeSitter.Node) => T,
): Promise<T | undefined> {
  const loading = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, loading);
  const parser = await loading;
  const deadline = performance.now() + PARSE_MILLISECONDS;
  parser.reset();
  const tree = parser.parse(text, null, { progressCallback: () => performance.now() > deadline });
  try {
    return tree ? use(tree.rootNode) : undefined;
  } catch (error) {
    // The code is nested more deeply than the stack allows.
    if (error instanceof RangeError) return undefined;
    throw error;
  } finally {
    tree?.delete();
  }
}
