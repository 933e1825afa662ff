import type { Node } from "@vscode/tree-sitter-wasm";
import type { Declaration, DeclarationKind } from "./code-map.ts";
import { languageOf } from "./languages/index.ts";
import { type Declared, type Language, present } from "./languages/language.ts";
import { withTree } from "./tree-sitter.ts";

const MAX_DEPTH = 24;
const MAX_NAME = 100;
const MAX_SIGNATURE = 140;
/** A shorter function or value is read as a whole, so what it declares inside is not listed. */
const LONG_BODY_LINES = 30;
const CONTAINERS = new Set<DeclarationKind>(["class", "module", "suite"]);
const LEADING = /comment$|^(decorator|attribute_item)$/;

export interface Parsed {
  declarations: Declaration[];
  /** As they are written. */
  imports: string[];
}

/** Reads what it can of a file with syntax errors, and nothing of a file in another language. */
export async function parse(path: string, text: string): Promise<Parsed> {
  const found = languageOf(path);
  const parsed =
    found &&
    (await withTree(found.grammar, text, (root) => ({
      declarations: declarationsIn(root, found.language, text, 0),
      imports: [...new Set(found.language.imports(root))],
    })));
  return parsed ?? { declarations: [], imports: [] };
}

function declarationsIn(parent: Node, language: Language, text: string, depth: number): Declaration[] {
  if (depth > MAX_DEPTH) return [];
  const nodes = present(parent.namedChildren);
  return nodes.flatMap((node, index) => {
    const declared = language.declared(node);
    if (!declared) {
      const isWrapper = node.type === "ERROR" || language.wrappers.has(node.type);
      return isWrapper ? declarationsIn(node, language, text, depth + 1) : [];
    }
    const declaration = describe(node, declared, text, firstLine(nodes, index));
    const isOpen = CONTAINERS.has(declared.kind) || isLong(declaration);
    const inner = declared.body && isOpen ? declarationsIn(declared.body, language, text, depth + 1) : [];
    const children = inner.filter(({ kind }) => kind !== "variable" || declared.kind === "module");
    return children.length > 0 ? { ...declaration, children } : declaration;
  });
}

const isLong = ({ kind, line, end }: Declaration) => kind !== "test" && end - line >= LONG_BODY_LINES;

/** A node that takes its line's end with it stops at the start of the next line. */
const lastLine = ({ endPosition }: Node) => endPosition.row + Math.min(1, endPosition.column);

function describe(node: Node, { name, kind, header, body }: Declared, text: string, start: number): Declaration {
  const { startIndex, startPosition } = header ?? node;
  const head = text.slice(startIndex, Math.min(body?.startIndex ?? node.endIndex, startIndex + 4 * MAX_SIGNATURE));
  const declaration = { name: oneLine(name, MAX_NAME), kind, start, line: startPosition.row + 1, end: lastLine(node) };
  if (kind === "test" || kind === "suite") return declaration;
  const signature = (body ? head.replace(/\n\s*#.*/g, "") : head.replace(/\n.*/s, "")).trimEnd();
  return { ...declaration, signature: oneLine(signature.replace(/[:;={]$/, ""), MAX_SIGNATURE) };
}

/** A copy, since a slice would keep the whole file's text in memory. */
const oneLine = (text: string, most: number) => Buffer.from(text.replace(/\s+/g, " ").trim().slice(0, most)).toString();

/** Takes in the comments and decorators above a node. A documentation comment may stand one blank line away. */
function firstLine(nodes: readonly Node[], index: number): number {
  let line = (nodes[index]?.startPosition.row ?? 0) + 1;
  for (let at = index - 1; at >= 0; at--) {
    const above = nodes[at];
    if (!above || !LEADING.test(above.type)) break;
    const before = nodes[at - 1];
    const endsALine = before !== undefined && lastLine(before) > above.startPosition.row;
    if (endsALine || line - lastLine(above) > (above.text.startsWith("/**") ? 2 : 1)) break;
    line = above.startPosition.row + 1;
  }
  return line;
}
