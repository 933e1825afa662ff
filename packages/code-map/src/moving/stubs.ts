import { child, descendants, isComment, membersOf, type Syntax } from "../syntax.ts";
import { type Edit, edited, replacement } from "./chunks.ts";
import type { Statement } from "./dependencies.ts";
import { declarationOf } from "./javascript-names.ts";

// Statements as an interface has them: data in full, and functions with no bodies.

const SHORT_VALUE = 200;

const withoutBlankLines = (text: string): string =>
  `${text
    .replace(/[ \t]+$/gm, "")
    .replace(/\n+/g, "\n")
    .trimEnd()}\n`;

function pythonEdits(node: Syntax): Edit[] {
  if (isComment(node)) return [replacement(node, "")];
  if (node.type !== "function_definition") return node.children.flatMap(pythonEdits);
  const colon = node.children.findLast(({ type }) => type === ":") as Syntax;
  return [{ start: colon.end, end: node.end, text: " ..." }];
}

/** A class's private methods, where nothing else in its body names them. */
function privateMethods(definition: Syntax): Syntax[] {
  const members = membersOf(child(definition, "body"));
  const nameOf = (member: Syntax): string =>
    (member.type === "function_definition" && child(member, "name")?.text) || "";
  const hidden = members.filter((member) => {
    const name = nameOf(member);
    return /^_(?!_)/.test(name) && !members.some((other) => !nameOf(other) && other.text.includes(name));
  });
  return hidden.length < members.length ? hidden : [];
}

export function pythonStub({ chunk: { nodes }, kind, names, runs }: Statement): string {
  const [node] = nodes;
  if (kind === "other") return "";
  if (kind === "variable") {
    const isPlain =
      node.type.endsWith("_statement") && !child(node, "body") && !child(node, "consequence") && nodes.length === 1;
    const isType = /= *[\w.]*(TypeVar|ParamSpec|NewType|namedtuple)\(/.test(node.text);
    if (isPlain && (isType || (!runs && node.text.length <= SHORT_VALUE))) return `${node.text}\n`;
    const type = child(membersOf(node)[0], "type")?.text;
    return names.map((name) => `${name}${type ? `: ${type}` : ""} = ...\n`).join("");
  }
  const hidden = kind === "class" ? privateMethods(child(node, "definition") ?? node) : [];
  const edits = pythonEdits(node).filter(
    (edit) => !hidden.some(({ start, end }) => start <= edit.start && edit.end <= end),
  );
  return withoutBlankLines(edited(node, [...edits, ...hidden.map((method) => replacement(method, ""))]));
}

/** The type that a node states, or that its literal value shows. */
function typeOf(node: Syntax, otherwise: string): string {
  const literal = child(node, "value")?.type.replace(/^(true|false)$/, "boolean") ?? "";
  return child(node, "type")?.text ?? `: ${/^(string|number|boolean)$/.test(literal) ? literal : otherwise}`;
}

/** From its type parameters to its return type. A default value makes a parameter optional. */
function signatureOf(node: Syntax, returns = true): string {
  const parameters = membersOf(child(node, "parameters")).map((parameter, index) => {
    const pattern = child(parameter, "pattern");
    const name = /^(object|array)_pattern$/.test(pattern?.type ?? "") ? `argument${index + 1}` : pattern?.text;
    const isOptional = parameter.type === "optional_parameter" || child(parameter, "value");
    const modifiers = parameter.text.slice(0, (pattern?.start ?? 0) - parameter.start);
    return `${/private|protected/.test(modifiers) ? "" : modifiers}${name}${isOptional ? "?" : ""}${typeOf(parameter, "never")}`;
  });
  const result = returns ? (child(node, "return_type")?.text ?? ": unknown") : "";
  return `${child(node, "type_parameters")?.text ?? ""}(${parameters.join(", ")})${result};`;
}

function memberStub(member: Syntax): string[] {
  const name = child(member, "name");
  const opening = member.text.slice(0, (name?.end ?? 0) - member.start).replace(/\b(async|override) |\*/g, "");
  if (!name || /^(private|protected) |#/.test(opening)) return [];
  const isOptional = member.children.some(({ type }) => type === "?");
  if (!child(member, "parameters")) return [`  ${opening}${isOptional ? "?" : ""}${typeOf(member, "unknown")};\n`];
  return [`  ${opening}${signatureOf(member, !/^constructor$|\bset /.test(opening))}\n`];
}

function variableStub(declarator: Syntax, runs: boolean): string {
  const [name, value] = [child(declarator, "name")?.text, child(declarator, "value")];
  if (value && child(value, "parameters") && !child(declarator, "type")) return `function ${name}${signatureOf(value)}`;
  const isData =
    value &&
    !runs &&
    !descendants(value).some(({ type }) => /function|identifier$/.test(type) && !/property|type/.test(type));
  const isTelling = isData && (value.text.length <= SHORT_VALUE || value.text.endsWith("as const"));
  return `const ${isTelling && !child(declarator, "type") ? declarator.text : name + typeOf(declarator, "unknown")};`;
}

export function typeScriptStub({ chunk, kind, runs }: Statement, shared: boolean): string {
  const node = declarationOf(chunk.nodes[0]);
  const [body, opening] = [child(node, "body"), shared ? "export " : "declare "];
  if (kind === "other") return "";
  if (kind === "function") return `${opening}function ${child(node, "name")?.text}${signatureOf(node)}\n`;
  if (kind === "class" && body)
    return `${opening}${node.text.slice(0, body.start - node.start)}{\n${membersOf(body).flatMap(memberStub).join("")}}\n`;
  if (!/^(lexical|variable)_/.test(node.type)) return `${shared ? "export " : ""}${node.text}\n`;
  return membersOf(node)
    .filter((declarator) => child(declarator, "name")?.type === "identifier")
    .map((declarator) => `${opening}${variableStub(declarator, runs)}\n`)
    .join("");
}
