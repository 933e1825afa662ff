import type { ClassDeclaration, Node, Statement, TSType } from "@babel/types";
import { ENTRY_MARK, specifierFor } from "@planmesh/targets/typescript";
import { declarationIn, isFunctionValue } from "./declarations.ts";
import { type Source, textAt } from "./syntax.ts";

type Annotation = Node | null | undefined;

function typeIn(annotation: Annotation): TSType | undefined {
  return annotation?.type === "TSTypeAnnotation" ? annotation.typeAnnotation : undefined;
}

function asyncMark(source: Source, node: { async?: boolean | null; returnType?: Annotation }): string {
  const returned = typeIn(node.returnType);
  return node.async || (returned && textAt(source, returned).startsWith("Promise<")) ? "async " : "";
}

/** The given value, or for a declaration without one an empty value, so that a test file can load. */
function hollowValue(source: Source, value: Node | null | undefined, annotation: Annotation): string {
  if (value) return isFunctionValue(value) ? `${asyncMark(source, value)}() => {}` : textAt(source, value);
  const type = typeIn(annotation);
  if (type === undefined) return "undefined";
  if (type.type === "TSFunctionType") return `${asyncMark(source, { returnType: type.typeAnnotation })}() => {}`;
  const text = textAt(source, type);
  const collection = /^(?:Readonly)?(Map|Set)</.exec(text)?.[1];
  if (collection) return `new ${collection}()`;
  if (/^(Readonly)?Array<|\]$/.test(text)) return "[]";
  return type.type === "TSTypeLiteral" || type.type === "TSTypeReference" ? "{}" : "undefined";
}

function hollowClass(source: Source, node: ClassDeclaration): string {
  const members = node.body.body.flatMap((member) => {
    if (!("key" in member) || member.key.type === "PrivateName") return [];
    const key =
      "computed" in member && member.computed ? `[${textAt(source, member.key)}]` : textAt(source, member.key);
    const prefix = member.static ? "static " : "";
    if (member.type === "ClassMethod" || member.type === "TSDeclareMethod") {
      if (member.kind === "constructor") return [];
      if (member.kind === "get") return [`${prefix}get ${key}() { return undefined; }`];
      return [
        member.kind === "set" ? `${prefix}set ${key}(value) {}` : `${prefix}${asyncMark(source, member)}${key}() {}`,
      ];
    }
    if (member.type !== "ClassProperty" || !(member.value || member.static)) return [];
    return [`${prefix}${key} = ${hollowValue(source, member.value, member.typeAnnotation)};`];
  });
  const parent = node.superClass ? ` extends ${textAt(source, node.superClass)}` : "";
  return `class ${node.id?.name ?? ""}${parent} {\n${[...new Set(members)].join("\n")}\n}`;
}

function hollowDeclaration(source: Source, node: Node): string {
  switch (node.type) {
    case "TSDeclareFunction":
    case "FunctionDeclaration":
      return `${asyncMark(source, node)}function ${node.id?.name ?? ""}() {}`;
    case "ClassDeclaration":
      return hollowClass(source, node);
    case "VariableDeclaration": {
      const variables = node.declarations.map(({ id, init }) =>
        id.type === "Identifier"
          ? `${id.name} = ${hollowValue(source, init, id.typeAnnotation)}`
          : `${textAt(source, id)} = ${hollowValue(source, init, undefined)}`,
      );
      return `${node.kind} ${variables.join(", ")};`;
    }
    case "TSModuleDeclaration":
      return node.id.type === "Identifier" && node.kind !== "global" && node.body?.type === "TSModuleBlock"
        ? `namespace ${node.id.name} {\n${hollowStatements(source, node.body.body)}\n}`
        : "";
    default:
      return node.type.endsWith("Statement") ? "" : textAt(source, node).replace(/^declare\s+/, "");
  }
}

function hollowStatements(source: Source, statements: readonly Statement[]): string {
  const texts = new Map<unknown, string>();
  for (const statement of statements) {
    const node = declarationIn(statement);
    const prefix =
      node === statement ? "" : statement.type === "ExportDefaultDeclaration" ? "export default " : "export ";
    const isFunction = node.type === "TSDeclareFunction" || node.type === "FunctionDeclaration";
    // Overloads share a key, and so become one function.
    texts.set(isFunction ? node.id?.name : node, prefix + hollowDeclaration(source, node));
  }
  return [...texts.values()].join("\n");
}

/** A module with the interface's data, whose functions do nothing. Started as a process, it leaves a mark. */
export function hollowModule(contract: Source, modulePath: string): string {
  const mark = JSON.stringify(specifierFor(modulePath, ENTRY_MARK));
  return `${hollowStatements(contract, contract.tree.program.body)}
if (globalThis.process.argv[1] === import.meta.filename && !("__vitest_worker__" in globalThis)) {
  globalThis.process.getBuiltinModule("node:fs").writeFileSync(import.meta.dirname + "/" + ${mark}, "");
}
export {};
`;
}
