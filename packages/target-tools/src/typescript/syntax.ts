import { parse } from "@babel/parser";
import type { File, Node } from "@babel/types";
import { messageOf } from "@planmesh/contracts";

export interface Source {
  path: string;
  text: string;
  tree: File;
}

export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** The parsed file, or its syntax error as a line. Slips that a parser can read past are left for the compiler. */
export function parseSource(path: string, text: string): Source | string {
  try {
    const tree = parse(text, {
      sourceType: "module",
      errorRecovery: true,
      createImportExpressions: true,
      plugins: [
        ["typescript", { dts: /\.d\.[cm]?ts$/.test(path) }],
        "decorators",
        "decoratorAutoAccessors",
        ...(path.endsWith("x") ? (["jsx"] as const) : []),
      ],
    });
    return { path, text, tree };
  } catch (error) {
    // Text that nests too deeply overflows the stack. Anything else is no fault of the file.
    if (!(error instanceof SyntaxError || error instanceof RangeError)) throw error;
    const line = (error as { loc?: { line: number } }).loc?.line ?? 1;
    return `${path}:${line}: syntax error: ${messageOf(error).replace(/ \(\d+:\d+\)$/, "")}`;
  }
}

function isNode(value: unknown): value is Node {
  return typeof value === "object" && value !== null && "type" in value && !String(value.type).startsWith("Comment");
}

/** Every node from `root` down, each with its parent. */
export function nodesOf(root: Node): Map<Node, Node | undefined> {
  const parents = new Map<Node, Node | undefined>([[root, undefined]]);
  for (const node of parents.keys()) {
    for (const child of Object.values(node).flat()) if (isNode(child)) parents.set(child, node);
  }
  return parents;
}

export function spanOf(node: Node): { start: number; end: number } {
  return { start: node.start ?? 0, end: node.end ?? 0 };
}

export function textAt(source: Source, node: Node): string {
  return source.text.slice(node.start ?? 0, node.end ?? 0);
}

export function faultAt(source: Source, node: Pick<Node, "loc">, message: string): string {
  return `${source.path}:${node.loc?.start.line ?? 1}: ${message}`;
}

/** The edits must not overlap. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  let position = 0;
  let result = "";
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(position, edit.start) + edit.text;
    position = edit.end;
  }
  return result + text.slice(position);
}

export function literalText(node: Node | null | undefined): string | undefined {
  if (node?.type === "StringLiteral") return node.value;
  if (node?.type === "TemplateLiteral" && node.expressions.length === 0)
    return node.quasis[0]?.value.cooked ?? undefined;
  return undefined;
}

const CASTS = ["TSAsExpression", "TSSatisfiesExpression", "TSNonNullExpression", "TSTypeAssertion"] as const;

export function isCast(node: Node): node is Extract<Node, { type: (typeof CASTS)[number] }> {
  return CASTS.some((type) => type === node.type);
}

export function withoutCasts(node: Node): Node {
  return isCast(node) ? withoutCasts(node.expression) : node;
}

/** `test.each(rows)` gives `test.each`, and `vi["mock"]` gives `vi.mock`. A part that has no name is `?`. */
export function dottedName(expression: Node): string {
  const node = withoutCasts(expression);
  if (node.type === "Identifier") return node.name;
  if (node.type === "CallExpression") return dottedName(node.callee);
  if (node.type === "TaggedTemplateExpression") return dottedName(node.tag);
  if (node.type !== "MemberExpression" && node.type !== "OptionalMemberExpression") return "?";
  const property = node.computed ? (literalText(node.property) ?? "?") : dottedName(node.property);
  return `${dottedName(node.object)}.${property}`;
}

/** The initial value of each variable among these nodes, by name and whatever its scope. */
export function variablesOf(nodes: Iterable<Node>): Map<string, Node> {
  const values = new Map<string, Node>();
  for (const node of nodes) {
    if (node.type === "VariableDeclarator" && node.id.type === "Identifier" && node.init)
      values.set(node.id.name, node.init);
  }
  return values;
}

/** Whether an expression is data written out in full, with no variable or call in it. */
export function isPlainData(expression: Node | null): boolean {
  if (expression === null) return true;
  const node = withoutCasts(expression);
  switch (node.type) {
    case "ArrayExpression":
      return node.elements.every(isPlainData);
    case "ObjectExpression":
      return node.properties.every(
        (item) => item.type === "ObjectProperty" && !item.computed && isPlainData(item.value),
      );
    case "UnaryExpression":
      return isPlainData(node.argument);
    case "BinaryExpression":
      return isPlainData(node.left) && isPlainData(node.right);
    case "TemplateLiteral":
      return node.expressions.length === 0;
    case "Identifier":
      return ["undefined", "NaN", "Infinity"].includes(node.name);
    default:
      return node.type.endsWith("Literal");
  }
}
