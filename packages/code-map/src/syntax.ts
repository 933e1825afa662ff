import type { TreeCursor } from "@vscode/tree-sitter-wasm";
import { languageOf } from "./languages/index.ts";
import { withTree } from "./tree-sitter.ts";

/** Deeper code was not written by hand, and would exhaust the stack of whatever walks it. */
const MAX_DEPTH = 500;

/** A node of a syntax tree that outlives the parser. Lines count from 1. */
export interface Syntax {
  type: string;
  /** Its role in its parent. */
  field: string | undefined;
  named: boolean;
  text: string;
  start: number;
  end: number;
  line: number;
  lastLine: number;
  children: Syntax[];
}

export interface SyntaxTree {
  root: Syntax;
  grammar: string;
  hasError: boolean;
}

function copy(cursor: TreeCursor, text: string, depth: number): Syntax {
  if (depth > MAX_DEPTH) throw new RangeError("The code is nested too deeply.");
  const { startIndex: start, endIndex: end, endPosition } = cursor;
  const node: Syntax = {
    type: cursor.nodeType,
    field: cursor.currentFieldName ?? undefined,
    named: cursor.nodeIsNamed,
    text: text.slice(start, end),
    start,
    end,
    line: cursor.startPosition.row + 1,
    lastLine: endPosition.row + Math.min(1, endPosition.column),
    children: [],
  };
  if (!cursor.gotoFirstChild()) return node;
  do node.children.push(copy(cursor, text, depth + 1));
  while (cursor.gotoNextSibling());
  cursor.gotoParent();
  return node;
}

/** Nothing for a file in another language, or one that is too slow or too deep to parse. */
export async function syntaxOf(path: string, text: string): Promise<SyntaxTree | undefined> {
  const grammar = languageOf(path)?.grammar;
  if (!grammar) return undefined;
  return withTree(grammar, text, (root) => {
    const cursor = root.walk();
    try {
      return { root: copy(cursor, text, 0), grammar, hasError: root.hasError };
    } finally {
      cursor.delete();
    }
  });
}

export const child = (node: Syntax | undefined, field: string): Syntax | undefined =>
  node?.children.find((it) => it.field === field);

export const isComment = ({ type }: Syntax): boolean => type.endsWith("comment");

/** Its named children, without comments. */
export const membersOf = (node: Syntax | undefined): Syntax[] =>
  node?.children.filter((it) => it.named && !isComment(it)) ?? [];

/** The node and all below it, in the file's order. Nothing is taken from inside a node that `enters` refuses. */
export function descendants(root: Syntax, enters: (node: Syntax) => boolean = () => true): Syntax[] {
  const found: Syntax[] = [];
  const visit = (node: Syntax): void => {
    found.push(node);
    if (enters(node)) node.children.forEach(visit);
  };
  visit(root);
  return found;
}
