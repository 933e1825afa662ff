import type { Inspection } from "@planmesh/targets";
import { isTypeScript, MANIFEST } from "@planmesh/targets/typescript";
import { textOf } from "../files.ts";
import type { Workspace } from "../tools.ts";
import {
  type Declared,
  declaredIn,
  headOf,
  isFunctionValue,
  isPublic,
  listedExports,
  signatureOf,
} from "./declarations.ts";
import { importsIn, packageOf, resolveImport } from "./imports.ts";
import { isPlainData, parseSource, type Source, textAt } from "./syntax.ts";

const VALUE_CHARACTERS = 200;

function declarationOf(source: Source, { id, node }: Declared): string {
  if (node.type === "FunctionDeclaration" || node.type === "TSDeclareFunction") return signatureOf(source, node);
  if (node.type === "ClassDeclaration") {
    const members = node.body.body.filter(isPublic).map((member) => `  ${signatureOf(source, member)}\n`);
    return `${headOf(source, node)} {${members.length > 0 ? "\n" : ""}${members.join("")}}`;
  }
  if (node.type !== "VariableDeclarator") return textAt(source, node);
  if (id.typeAnnotation || !node.init) return `const ${textAt(source, id)};`;
  if (isFunctionValue(node.init)) {
    const { async, typeParameters, params, returnType } = node.init;
    const [generics, returned] = [typeParameters, returnType].map((part) => (part ? textAt(source, part) : ""));
    const parameters = params.map((parameter) => textAt(source, parameter)).join(", ");
    return `${async ? "async " : ""}function ${id.name}${generics}(${parameters})${returned};`;
  }
  const text = textAt(source, node);
  return `const ${isPlainData(node.init) && text.length <= VALUE_CHARACTERS ? text : id.name};`;
}

function declarationsOf(source: Source): Map<string, string> {
  const statements = source.tree.program.body;
  const declarations = new Map<string, string>();
  const overloaded = new Set<string>();
  for (const declared of declaredIn(statements)) {
    const { id, node, exportedAs } = declared;
    if (node.type === "TSDeclareFunction") overloaded.add(id.name);
    if (exportedAs === undefined || (node.type === "FunctionDeclaration" && overloaded.has(id.name))) continue;
    const text = declarationOf(source, declared);
    const exported = exportedAs === id.name ? `export ${text}` : `${text}\nexport { ${id.name} as ${exportedAs} };`;
    declarations.set(exportedAs, [declarations.get(exportedAs) ?? [], exported].flat().join("\n"));
  }
  for (const { name, statement } of listedExports(statements)) {
    if (declarations.has(name) || statement.type !== "ExportNamedDeclaration" || !statement.source) continue;
    const specifier = statement.specifiers.find(({ exported }) => textAt(source, exported) === name);
    if (specifier?.type !== "ExportSpecifier") continue;
    const kind = statement.exportKind === "type" ? "type " : "";
    declarations.set(name, `export ${kind}{ ${textAt(source, specifier)} } from ${textAt(source, statement.source)};`);
  }
  return declarations;
}

/** A file that is missing or does not parse is left out. */
export async function inspect({ files }: Workspace, paths: readonly string[]): Promise<Map<string, Inspection>> {
  const inspections = new Map<string, Inspection>();
  for (const path of paths.filter(isTypeScript)) {
    const text = textOf(files, path);
    const source = text === undefined ? undefined : parseSource(path, text);
    if (typeof source !== "object") continue;
    const specifiers = importsIn(source).flatMap(({ specifier }) => specifier ?? []);
    const imported = specifiers.flatMap((specifier) => resolveImport(files, path, specifier) ?? []);
    inspections.set(path, {
      imports: [...new Set(imported)].filter((file) => file !== MANIFEST).sort(),
      packages: [...new Set(specifiers.flatMap((specifier) => packageOf(specifier) ?? []))].sort(),
      declarations: declarationsOf(source),
    });
  }
  return inspections;
}
