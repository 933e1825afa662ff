import type { Node } from "@vscode/tree-sitter-wasm";
import type { DeclarationKind } from "../code-map.ts";

export interface Declared {
  name: string;
  kind: DeclarationKind;
  /** Where its header starts, if decorators come first. */
  header?: Node | null | undefined;
  body?: Node | null | undefined;
}

/** What a manifest says of the package in its folder. */
export interface Package {
  name?: string | undefined;
  entry?: string | undefined;
}

export interface Layout {
  paths: ReadonlySet<string>;
  /** By the path of the manifest. */
  packages: ReadonlyMap<string, Package>;
}

/** The files that one import of the file `from` names. None for another project's package. */
export type Resolve = (from: string, specifier: string) => string[];

export interface Language {
  /** The tree-sitter grammar of each file extension. */
  grammars: Readonly<Record<string, string>>;
  /** What a statement or member declares, if anything. */
  declared(node: Node): Declared | undefined;
  /** Types of node that declare nothing, and may hold declarations. */
  wrappers: ReadonlySet<string>;
  imports(root: Node): string[];
  resolver(layout: Layout): Resolve;
  manifest?: { name: string; read(text: string): Package };
}

export const present = (nodes: readonly (Node | null)[]): Node[] => nodes.filter((node) => node !== null);
export const field = (node: Node | null | undefined, name: string): Node | undefined =>
  node?.childForFieldName(name) ?? undefined;

/** A declaration with the usual fields, `name` and `body`. */
export function named(node: Node, kind: DeclarationKind | undefined): Declared | undefined {
  const name = kind && field(node, "name")?.text;
  return kind && name ? { name, kind, body: field(node, "body") } : undefined;
}

export function groupBy(paths: Iterable<string>, keyOf: (path: string) => string | undefined): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const path of paths) {
    const key = keyOf(path);
    if (key !== undefined && !groups.get(key)?.push(path)) groups.set(key, [path]);
  }
  return groups;
}

/** The folders of the packages that have such a manifest, by name. */
export function packageFolders({ packages }: Layout, manifest: string): Map<string, string> {
  return new Map(
    [...packages]
      .filter(([path, { name }]) => name && `/${path}`.endsWith(`/${manifest}`))
      .map(([path, { name = "" }]) => [name, path.slice(0, -manifest.length) || "."]),
  );
}
