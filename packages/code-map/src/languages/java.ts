import type { Node } from "@vscode/tree-sitter-wasm";
import { type DeclarationKind, folderOf, nameOf } from "../code-map.ts";
import { type Declared, groupBy, type Language, type Layout, named, present, type Resolve } from "./language.ts";

const KINDS: Record<string, DeclarationKind> = {
  class_declaration: "class",
  interface_declaration: "class",
  enum_declaration: "class",
  record_declaration: "class",
  annotation_type_declaration: "type",
  method_declaration: "function",
  constructor_declaration: "function",
};

function declared(node: Node): Declared | undefined {
  const modifiers = node.firstChild?.type === "modifiers" ? node.firstChild : undefined;
  const isTest = node.type === "method_declaration" && /@\w*Test\b/.test(modifiers?.text ?? "");
  const found = named(node, isTest ? "test" : KINDS[node.type]);
  const keyword = present(modifiers?.children ?? []).find(({ type }) => !type.endsWith("annotation"));
  return found && { ...found, header: keyword ?? modifiers?.nextSibling };
}

/** A class of its own package needs no import, so each capitalised name may be one. */
function imports(root: Node): string[] {
  const pathOf = (node: Node) => node.text.replace(/^(import|package)\s+(static\s+)?|[\s;]/g, "");
  const own = present(root.descendantsOfType("package_declaration")).map((node) => `${pathOf(node)}.`)[0] ?? "";
  const stated = present(root.descendantsOfType("import_declaration")).map(pathOf);
  const open = [own, ...stated.filter((path) => path.endsWith(".*")).map((path) => path.slice(0, -1))];
  const names = [...new Set(root.text.match(/\b[A-Z]\w*/g))];
  return [...stated, ...open.flatMap((prefix) => names.map((name) => prefix + name))];
}

function resolver({ paths }: Layout): Resolve {
  const classes = groupBy(paths, (path) => (path.endsWith(".java") ? nameOf(path).slice(0, -5) : undefined));
  return (from, specifier) => {
    const parts = specifier.split(".");
    const index = parts.findIndex((part) => /^[A-Z]/.test(part));
    const folder = parts.slice(0, index).join("/");
    return (classes.get(parts[index] ?? "") ?? []).filter((path) =>
      folder ? `/${folderOf(path)}`.endsWith(`/${folder}`) : folderOf(path) === folderOf(from),
    );
  };
}

export const java: Language = {
  grammars: { java: "java" },
  declared,
  wrappers: new Set(["enum_body_declarations"]),
  imports,
  resolver,
};
