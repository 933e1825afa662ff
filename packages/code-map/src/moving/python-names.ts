import { child, descendants, membersOf, type Syntax } from "../syntax.ts";
import { wordsOf } from "./module.ts";
import { type Needs, noNeeds, note, type Scope } from "./needs.ts";

const COMPREHENSION = /_comprehension$|^generator_expression$/;
const opensScope = ({ type }: Syntax): boolean =>
  /^(function_definition|class_definition|lambda)$/.test(type) || COMPREHENSION.test(type);

function targetsOf(node: Syntax | undefined): string[] {
  if (!node || /^(attribute|subscript|type)$/.test(node.type)) return [];
  if (node.type === "identifier") return [node.text];
  return node.type.endsWith("default_parameter") ? targetsOf(child(node, "name")) : membersOf(node).flatMap(targetsOf);
}

/** The name that an item of an import binds. */
export const importedName = (item: Syntax): string => child(item, "alias")?.text ?? item.text.replace(/\..*/s, "");

function boundBy(node: Syntax): string[] {
  if (/^(assignment|augmented_assignment|for_statement)$/.test(node.type)) return targetsOf(child(node, "left"));
  if (/^(function_definition|class_definition|named_expression)$/.test(node.type))
    return targetsOf(child(node, "name"));
  if (node.type === "as_pattern_target" || node.type === "delete_statement") return targetsOf(node);
  if (node.type === "type_alias_statement") return [...wordsOf(membersOf(node)[0]?.text ?? "")].slice(0, 1);
  return /^import_(from_)?statement$/.test(node.type)
    ? node.children.filter(({ field }) => field === "name").map(importedName)
    : [];
}

const ownNodes = (node: Syntax): Syntax[] => descendants(node, (inner) => !opensScope(inner));

/** The names that a statement or a block binds in its own scope. */
export const namesBoundIn = (node: Syntax): string[] => [...new Set(ownNodes(node).flatMap(boundBy))];

function visitFunction(node: Syntax, scope: Scope, needs: Needs): void {
  const [parameters, body] = [child(node, "parameters"), child(node, "body") as Syntax];
  const outside = membersOf(parameters).flatMap((it) => [child(it, "type"), child(it, "value")]);
  for (const part of [...outside, child(node, "return_type")]) if (part) visit(part, scope, needs);
  const assigned = namesBoundIn(body);
  const globals = ownNodes(body).flatMap((it) => (it.type === "global_statement" ? targetsOf(it) : []));
  for (const name of globals.filter((it) => assigned.includes(it))) needs.rebinds.add(name);
  const bound = [...scope.bound, ...targetsOf(parameters), ...assigned].filter((name) => !globals.includes(name));
  visit(body, { bound: new Set(bound), atLoad: false }, needs);
}

function visitComprehension(node: Syntax, scope: Scope, needs: Needs): void {
  const clauses = node.children.filter(({ type }) => type === "for_in_clause");
  const outermost = child(clauses[0], "right");
  if (outermost) visit(outermost, scope, needs);
  const bound = new Set([...scope.bound, ...clauses.flatMap((clause) => targetsOf(child(clause, "left")))]);
  for (const inner of node.children) visit(inner, { ...scope, bound }, needs);
}

/** A type in quotes names things too, though nothing is loaded for it. */
function noteQuotedTypes(node: Syntax, scope: Scope, needs: Needs): void {
  const isCast = node.type === "call" && /(^|\.)cast$/.test(child(node, "function")?.text ?? "");
  const isBound = node.type === "keyword_argument" && child(node, "name")?.text === "bound";
  const type = isCast ? membersOf(child(node, "arguments"))[0] : node.type === "type" || isBound ? node : undefined;
  const quoted = type ? descendants(type, ({ text }) => !/^[\w.]*(Literal|Annotated)\[/.test(text)) : [];
  for (const { text } of quoted.filter((it) => it.type === "string_content"))
    for (const name of wordsOf(text.replace(/\.\w+/g, ""))) note(needs, { ...scope, atLoad: false }, name);
}

/** Whether a node holds a name that is not looked up. */
function isLabel({ field, type }: Syntax, parent: Syntax): boolean {
  if (parent.type === "dotted_name") return false;
  const isTarget = parent.type === "assignment" && field === "left" && type === "identifier";
  return isTarget || field === "attribute" || field === "name";
}

function visit(node: Syntax, scope: Scope, needs: Needs): void {
  const { type } = node;
  noteQuotedTypes(node, scope, needs);
  if (scope.atLoad && (type === "call" || type === "decorator" || node.field === "superclasses")) needs.runs = true;
  if (type === "identifier" || type === "dotted_name") note(needs, scope, importedName(node));
  else if (type === "function_definition" || type === "lambda") visitFunction(node, scope, needs);
  else if (COMPREHENSION.test(type)) visitComprehension(node, scope, needs);
  else if (!type.startsWith("import_"))
    for (const inner of node.children) if (!isLabel(inner, node)) visit(inner, scope, needs);
}

export function needsOf(nodes: readonly Syntax[]): Needs {
  const needs = noNeeds();
  for (const node of nodes) visit(node, { bound: new Set(), atLoad: true }, needs);
  return needs;
}
