import { child, descendants, membersOf, type Syntax } from "../syntax.ts";
import { type Needs, noNeeds, note, type Scope } from "./needs.ts";

const NAME = /^(identifier|type_identifier|shorthand_property_identifier(_pattern)?)$/;
const BLOCK = /^(statement_block|for_statement|switch_body)$/;

/** The names in a pattern, without its keys, types and default values. */
function targetsOf(node: Syntax | undefined): string[] {
  if (!node || /^(member|subscript)_expression$/.test(node.type)) return [];
  if (NAME.test(node.type)) return [node.text];
  const inner =
    child(node, "pattern") ?? child(node, "left") ?? (node.type === "pair_pattern" ? child(node, "value") : undefined);
  return inner ? targetsOf(inner) : membersOf(node).flatMap(targetsOf);
}

/** A statement without its `export` or `declare`. */
export function declarationOf(node: Syntax): Syntax {
  const isWrapper = node.type === "ambient_declaration" || membersOf(node)[0]?.type === "internal_module";
  const inner = child(node, "declaration") ?? (isWrapper ? membersOf(node)[0] : undefined);
  return inner ? declarationOf(inner) : node;
}

export function namesDeclaredBy(statement: Syntax): string[] {
  const node = declarationOf(statement);
  if (/^(lexical|variable)_declaration$/.test(node.type))
    return membersOf(node).flatMap((it) => targetsOf(child(it, "name")));
  return /_declaration$|^(function_signature|internal_module)$/.test(node.type) ? targetsOf(child(node, "name")) : [];
}

const isFunction = (node: Syntax): boolean =>
  Boolean(child(node, "parameters") ?? (node.type === "arrow_function" || undefined));

/** The `var` declarations in a body, which hold for all of it. */
export function hoistedIn(body: Syntax): string[] {
  return descendants(body, (node) => !isFunction(node)).flatMap((node) => {
    if (node.type === "variable_declaration") return namesDeclaredBy(node);
    return node.type === "for_in_statement" && child(node, "kind")?.text === "var"
      ? targetsOf(child(node, "left"))
      : [];
  });
}

/** The names that hold only inside a node. */
function boundIn(node: Syntax): string[] {
  const generics = membersOf(child(node, "type_parameters")).flatMap((it) => targetsOf(child(it, "name")));
  const body = child(node, "body");
  if (isFunction(node)) {
    const own = /^(function_expression|generator_function)$/.test(node.type) ? targetsOf(child(node, "name")) : [];
    const parameters = targetsOf(child(node, "parameters") ?? child(node, "parameter"));
    return [...generics, ...own, ...parameters, ...(body ? hoistedIn(body) : [])];
  }
  if (node.type === "catch_clause") return targetsOf(child(node, "parameter"));
  if (node.type === "for_in_statement") return child(node, "kind") ? targetsOf(child(node, "left")) : [];
  if (!BLOCK.test(node.type)) return generics;
  return (node.type === "switch_body" ? membersOf(node).flatMap(membersOf) : membersOf(node)).flatMap(namesDeclaredBy);
}

function assignedBy(node: Syntax): string[] {
  if (node.type === "update_expression") return targetsOf(child(node, "argument"));
  return /assignment_expression$|^for_in_statement$/.test(node.type) ? targetsOf(child(node, "left")) : [];
}

function visit(node: Syntax, outer: Scope, needs: Needs): void {
  if (NAME.test(node.type)) note(needs, outer, node.text);
  if (outer.atLoad && /^(call_expression|new_expression|decorator)$/.test(node.type)) needs.runs = true;
  const names = boundIn(node);
  const bound = names.length > 0 ? new Set([...outer.bound, ...names]) : outer.bound;
  const scope = { bound, atLoad: outer.atLoad && !isFunction(node) };
  for (const name of assignedBy(node)) if (!bound.has(name)) needs.rebinds.add(name);
  for (const inner of node.children) {
    const isLabel = inner.field === "alias" || (inner.field === "name" && node.type === "nested_type_identifier");
    if (!isLabel) visit(inner, scope, needs);
  }
}

export function needsOf(nodes: readonly Syntax[]): Needs {
  const needs = noNeeds();
  for (const node of nodes) if (!child(node, "source")) visit(node, { bound: new Set(), atLoad: true }, needs);
  return needs;
}
