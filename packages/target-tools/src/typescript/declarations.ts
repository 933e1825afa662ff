import type { ClassBody, Identifier, Node, Statement } from "@babel/types";
import { literalText, type Source, textAt } from "./syntax.ts";

/** One top-level declaration of one name. Overloads, and a type and a value of one name, are several. */
export interface Declared {
  id: Identifier;
  /** For a variable, its declarator. */
  node: Node;
  statement: Statement;
  /** The name under which the module exports it, if it does. */
  exportedAs: string | undefined;
}

export function declarationIn(statement: Statement): Node {
  const isExport = statement.type === "ExportNamedDeclaration" || statement.type === "ExportDefaultDeclaration";
  return (isExport && statement.declaration) || statement;
}

/** The names in `export { a, b as c }` lists, each with its local name unless it comes from another module. */
export function listedExports(
  statements: readonly Statement[],
): { name: string; local?: string; statement: Statement }[] {
  return statements.flatMap((statement) => {
    if (statement.type === "ExportDefaultDeclaration" && statement.declaration.type === "Identifier") {
      return [{ name: "default", local: statement.declaration.name, statement }];
    }
    if (statement.type !== "ExportNamedDeclaration") return [];
    return statement.specifiers.map((specifier) => ({
      name:
        specifier.exported.type === "Identifier" ? specifier.exported.name : (literalText(specifier.exported) ?? ""),
      ...(specifier.type === "ExportSpecifier" && !statement.source ? { local: specifier.local.name } : {}),
      statement: statement as Statement,
    }));
  });
}

export function declaredIn(statements: readonly Statement[]): Declared[] {
  const listed = new Map(listedExports(statements).map(({ name, local }) => [local, name]));
  return statements.flatMap((statement) => {
    const declaration = declarationIn(statement);
    const nodes: Node[] = declaration.type === "VariableDeclaration" ? declaration.declarations : [declaration];
    return nodes.flatMap((node) => {
      if (!("id" in node) || node.id?.type !== "Identifier") return [];
      const ownName = statement.type === "ExportDefaultDeclaration" ? "default" : node.id.name;
      return [{ id: node.id, node, statement, exportedAs: declaration === statement ? listed.get(ownName) : ownName }];
    });
  });
}

export function isPublic(member: ClassBody["body"][number]): boolean {
  if (!("key" in member)) return member.type === "TSIndexSignature";
  return (
    member.key.type !== "PrivateName" &&
    (!("accessibility" in member) || (member.accessibility ?? "public") === "public")
  );
}

export function isFunctionValue(
  node: Node | null | undefined,
): node is Extract<Node, { type: `${string}FunctionExpression` | "FunctionExpression" }> {
  return node?.type === "ArrowFunctionExpression" || node?.type === "FunctionExpression";
}

/** A function, method or property as a declaration: without its body or its value. */
export function signatureOf(source: Source, node: Node): string {
  const rest = node.type === "ClassProperty" ? node.typeAnnotation && node.value : "body" in node && node.body;
  const end = rest && !Array.isArray(rest) ? rest.start : node.end;
  return `${source.text.slice(node.start ?? 0, end ?? 0).replace(/\s*(=>|=|[;,])?\s*$/, "")};`;
}

/** The text of a class or interface up to its opening brace. */
export function headOf(source: Source, node: Node & { body: Node }): string {
  return textAt(source, node)
    .slice(0, (node.body.start ?? 0) - (node.start ?? 0))
    .trim();
}
