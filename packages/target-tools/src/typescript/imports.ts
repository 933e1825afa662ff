import { isBuiltin } from "node:module";
import { posix } from "node:path";
import type { Node } from "@babel/types";
import type { Files } from "@planmesh/sandbox";
import { MANIFEST } from "@planmesh/targets/typescript";
import type { Imports } from "../tools.ts";
import { type PackageManifest, typesPackageFor } from "./manifest.ts";
import { dottedName, literalText, nodesOf, type Source } from "./syntax.ts";

export interface Import {
  node: Node;
  /** Absent when the name is computed at run time. */
  specifier: string | undefined;
  typeOnly: boolean;
}

function importAt(node: Node): Import | undefined {
  const found = (name: Node | undefined, typeOnly = false): Import => ({
    node,
    specifier: literalText(name),
    typeOnly,
  });
  switch (node.type) {
    case "ImportDeclaration":
      return found(node.source, node.importKind === "type");
    case "ExportNamedDeclaration":
    case "ExportAllDeclaration":
      return node.source ? found(node.source, node.exportKind === "type") : undefined;
    case "ImportExpression":
      return found(node.source);
    case "TSImportType":
      return found(node.argument, true);
    case "TSExternalModuleReference":
      return found(node.expression);
    case "CallExpression": {
      const callee = dottedName(node.callee);
      const isRequire = node.callee.type === "CallExpression" ? /\bcreateRequire$/.test(callee) : callee === "require";
      return isRequire && literalText(node.arguments[0]) !== undefined ? found(node.arguments[0]) : undefined;
    }
    default:
      return undefined;
  }
}

export function importsIn(source: Source): Import[] {
  return [...nodesOf(source.tree.program).keys()].flatMap((node) => importAt(node) ?? []);
}

/** The package that a specifier names. Undefined for a path and for Node's own modules. */
export function packageOf(specifier: string): string | undefined {
  if (/^[./]|^node:/.test(specifier) || isBuiltin(specifier)) return undefined;
  return specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
}

/** The workspace's file that a relative specifier names. A missing ending is the compiler's to report. */
export function resolveImport(files: Files, from: string, specifier: string): string | undefined {
  if (!specifier.startsWith(".")) return undefined;
  const path = posix.join(posix.dirname(from), specifier);
  const stem = path.replace(/\.jsx?$/, "");
  const candidates = [`${stem}.ts`, `${stem}.tsx`, path, path.replace(/js$/, "ts"), `${stem}.d.ts`, `${path}/index.ts`];
  return candidates.find((candidate) => files.has(candidate));
}

/** Code may use development packages only for their types; tests may use them freely. */
export function classifyImports(source: Source, files: Files, manifest: PackageManifest, forTests: boolean): Imports {
  const forRunning = new Set(
    Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies, ...manifest.peerDependencies }),
  );
  const forDevelopment = new Set(Object.keys(manifest.devDependencies ?? {}));
  const paths = new Set<string>();
  const unresolved = new Set<string>();
  for (const { specifier, typeOnly } of importsIn(source)) {
    if (specifier === undefined) continue;
    const name = packageOf(specifier);
    if (name !== undefined) {
      const isDeclared =
        forRunning.has(name) ||
        ((forTests || typeOnly) && forDevelopment.has(name)) ||
        (typeOnly && forDevelopment.has(typesPackageFor(name)));
      if (!isDeclared) unresolved.add(name);
    } else if (/^[./]/.test(specifier)) {
      const path = resolveImport(files, source.path, specifier);
      if (path === undefined) unresolved.add(specifier);
      else if (path !== MANIFEST) paths.add(path);
    }
  }
  return { paths: [...paths].sort(), unresolved: [...unresolved].sort() };
}
