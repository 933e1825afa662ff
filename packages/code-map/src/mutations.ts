import type { Node } from "@vscode/tree-sitter-wasm";
import { languageOf } from "./languages/index.ts";
import { present } from "./languages/language.ts";
import { withTree } from "./tree-sitter.ts";

/** A small fault: `text` in place of the characters from `start` to `end`. */
export interface Mutation {
  line: number;
  start: number;
  end: number;
  text: string;
}

const OPPOSITES = [
  "== !=",
  "=== !==",
  "< >=",
  "> <=",
  "+ -",
  "+= -=",
  "and or",
  "&& ||",
  "true false",
  "True False",
  "min max",
];
const SWAPS = new Map([
  ...OPPOSITES.map((pair) => pair.split(" ")).flatMap(([a = "", b = ""]) => [[a, b] as const, [b, a] as const]),
  ...Object.entries({ "*": "+", "/": "*", "//": "*", "%": "*", "**": "*", "*=": "+=" }),
]);
const OPERATION =
  /^(binary_(operator|expression)|(comparison|boolean)_operator|augmented_assignment(_expression)?|compound_assignment_expr|assignment_statement)$/;
const CALL = /^(call|call_expression|macro_invocation)$/;
const NUMBER = /^(integer|float|number|(int|integer|float|decimal_integer)_literal)$/;
const STRING = /^(string|template_string|(interpreted_)?string_literal)$/;
/** Where a fault changes no result, or only one that no caller should rely on. */
const IGNORED =
  /comment|import|^use_|type|decorator|annotation|attribute_item|^(raise|throw|assert)_statement$|^interface_/;
const NO_BEHAVIOUR =
  /^(if __name__|if (typing\.)?TYPE_CHECKING|(self\.)?_?(log|logger|logging|warnings|console|debug)[.(!]|\w+ = (typing\.)?(TypeVar|NewType|ParamSpec)\(|__all__|__version__|#\[cfg\(test\)\])/;

function isIgnored(node: Node): boolean {
  const isDocumentation = node.type === "expression_statement" && STRING.test(node.firstNamedChild?.type ?? "");
  const isInlineTest = node.type === "mod_item" && NO_BEHAVIOUR.test(node.previousNamedSibling?.text ?? "");
  const isStatement = /statement$|^macro_invocation$/.test(node.type);
  return IGNORED.test(node.type) || isDocumentation || isInlineTest || (isStatement && NO_BEHAVIOUR.test(node.text));
}

/** What could stand in a node's place, with a rank: the lower, the more surely it changes behaviour and keeps types. */
function replacementsOf(node: Node, isPython: boolean): [rank: number, text: string][] {
  const { type, parent } = node;
  const found: [number, string][] = [];
  const isCalled =
    /^(min|max)$/.test(node.childCount === 0 ? node.text : "") &&
    /^(\(|arg)/.test((node.nextSibling ?? parent?.nextSibling)?.type ?? "");
  const isOperator = !node.isNamed && OPERATION.test(parent?.type ?? "");
  const swap = isOperator || isCalled || /^(true|false)$/.test(type) ? SWAPS.get(node.text) : undefined;
  if (swap) found.push([0, swap]);
  if (NUMBER.test(type) && /^\d{1,15}(\.\d+)?$/.test(node.text))
    found.push([1, node.text.replace(/^\d+/, (whole) => String(Number(whole) + 1))]);
  if (/^(if|elif|while)_/.test(parent?.type ?? "") && parent?.childForFieldName("condition")?.id === node.id)
    found.push([2, isPython ? `not (${node.text})` : `(!(${node.text}))`]);
  if (STRING.test(type) && node.isNamed && /["'`]$/.test(node.text))
    found.push([3, node.text.replace(/("""|'''|["'`])$/, "X$1")]);
  if (
    parent?.type === "return_statement" &&
    node.isNamed &&
    !STRING.test(type) &&
    !NUMBER.test(type) &&
    !/^(none|null|nil|true|false|object|dictionary)$/.test(type)
  )
    found.push([4, `(${node.text}) + 1`], ...(isPython ? [[5, `(${node.text}) * 2`] as [number, string]] : []));
  if (type === "expression_statement" && CALL.test(node.firstNamedChild?.type ?? ""))
    found.push([6, isPython ? "pass" : "{}"]);
  return found;
}

/** The faults that can be planted in a file: for each of `lines` that has any, a list with the best first. */
export async function mutationsOf(path: string, text: string, lines: ReadonlySet<number>): Promise<Mutation[][]> {
  const grammar = languageOf(path)?.grammar;
  const byLine = new Map<number, (Mutation & { rank: number })[]>();
  const visit = (root: Node): void => {
    for (const pending = [root]; pending.length > 0; ) {
      const node = pending.pop() as Node;
      if (isIgnored(node)) continue;
      const { startIndex: start, endIndex: end, startPosition } = node;
      const line = startPosition.row + 1;
      const replacements = lines.has(line) ? replacementsOf(node, grammar === "python") : [];
      for (const [rank, replacement] of replacements)
        byLine.set(line, [...(byLine.get(line) ?? []), { line, start, end, text: replacement, rank }]);
      if (!STRING.test(node.type)) pending.push(...present(node.children));
    }
  };
  if (grammar) await withTree(grammar, text, visit);
  return [...byLine]
    .sort(([a], [b]) => a - b)
    .map(([, found]) => found.sort((a, b) => a.rank - b.rank || a.start - b.start).map(({ rank: _rank, ...it }) => it));
}
