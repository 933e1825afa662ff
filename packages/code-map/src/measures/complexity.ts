import { child, descendants, type Syntax } from "../syntax.ts";

export interface FunctionMeasure {
  /** With its class or type, as in `Parser.parse`. */
  name: string;
  line: number;
  lines: number;
  complexity: number;
}

const words = (text: string): Set<string> => new Set(text.split(/\s+/));

// The grammars' names for these don't clash, so one list serves all languages.
const FUNCTIONS = words(`function_definition function_declaration generator_function_declaration method_definition
  arrow_function function_expression generator_function method_declaration constructor_declaration func_literal
  function_item`);
const BRANCHES = words(`if_statement elif_clause if_expression conditional_expression ternary_expression
  for_statement for_in_statement enhanced_for_statement while_statement do_statement for_expression while_expression
  loop_expression except_clause catch_clause assert_statement boolean_operator
  list_comprehension set_comprehension dictionary_comprehension generator_expression if_clause
  match_statement match_expression switch_statement switch_expression expression_switch_statement
  type_switch_statement select_statement`);
const OWNERS = words("class_definition class_declaration abstract_class_declaration class trait_item impl_item");

function isBranch(node: Syntax): boolean {
  if (node.type === "binary_expression") return /^(&&|\|\|)$/.test(child(node, "operator")?.text ?? "");
  return BRANCHES.has(node.type);
}

/** Rust keeps its tests beside the code, each under an attribute. */
export function withoutInlineTests(nodes: readonly Syntax[]): Syntax[] {
  let isTest = false;
  return nodes.filter(({ type, text }) => {
    if (type === "attribute_item") isTest ||= /^#\[(cfg\(test\)|(\w+::)*test\b)/.test(text);
    const kept = !isTest;
    if (type !== "attribute_item" && !type.endsWith("comment")) isTest = false;
    return kept;
  });
}

function nameOf(node: Syntax, parent: Syntax): string {
  const receiver = child(node, "receiver");
  const type = receiver && descendants(receiver).find((it) => it.type === "type_identifier");
  const given = child(node, "name") ?? child(parent, "name") ?? child(parent, "left") ?? child(parent, "key");
  return `${type ? `${type.text}.` : ""}${given?.text.slice(0, 100) ?? "(anonymous)"}`;
}

/**
 * The outermost functions of a file, with their cyclomatic complexity: 1, and 1 more for each branch, loop,
 * comprehension, handler, `and` and `or`, those of nested functions included. A whole `switch` or `match` counts once.
 */
export function functionsOf(parent: Syntax, prefix = ""): FunctionMeasure[] {
  return withoutInlineTests(parent.children).flatMap((node) => {
    if (FUNCTIONS.has(node.type)) {
      const complexity = 1 + descendants(node).filter(isBranch).length;
      return { name: prefix + nameOf(node, parent), line: node.line, lines: node.lastLine - node.line + 1, complexity };
    }
    const owner = OWNERS.has(node.type) && (child(node, "name") ?? child(node, "type"))?.text.replace(/<.*/s, "");
    return functionsOf(node, owner ? `${prefix}${owner}.` : prefix);
  });
}
