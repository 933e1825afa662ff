import { posix } from "node:path";
import type { Node } from "@vscode/tree-sitter-wasm";
import { folderOf } from "../code-map.ts";
import { type Declared, field, type Language, type Layout, named, present, type Resolve } from "./language.ts";

function declared(node: Node): Declared | undefined {
  switch (node.type) {
    case "decorated_definition": {
      const header = field(node, "definition");
      const inner = header && declared(header);
      return inner && { ...inner, header };
    }
    case "function_definition":
      return named(node, /^test(_|[A-Z\d]|$)/.test(field(node, "name")?.text ?? "") ? "test" : "function");
    case "class_definition":
      return named(node, "class");
    case "expression_statement": {
      const left = field(node.firstNamedChild, "left");
      const isGlobal = left?.type === "identifier" && node.startPosition.column === 0;
      return isGlobal ? { name: left.text, kind: "variable" } : undefined;
    }
    default:
      return undefined;
  }
}

/** `from a import b` is "a.b", since only the repository can tell whether `b` is a module. */
function imports(root: Node): string[] {
  return present(root.descendantsOfType(["import_statement", "import_from_statement"])).flatMap((node) => {
    const names = present(node.childrenForFieldName("name")).map((name) => (field(name, "name") ?? name).text);
    const from = field(node, "module_name")?.text;
    if (from === undefined) return names;
    return names.length === 0 ? [from] : names.map((name) => `${from}${from.endsWith(".") ? "" : "."}${name}`);
  });
}

function resolver({ paths }: Layout): Resolve {
  const isPackage = (folder: string) => paths.has(`${folder}/__init__.py`);
  const rootOf = (folder: string): string => (folder && isPackage(folder) ? rootOf(folderOf(folder)) : folder);
  const roots = new Map<string, string>();
  for (const path of paths) {
    if (!path.endsWith("/__init__.py")) continue;
    const root = rootOf(folderOf(path));
    const name = path.slice(root ? root.length + 1 : 0).split("/")[0] ?? "";
    if (root.length < (roots.get(name)?.length ?? Infinity)) roots.set(name, root);
  }
  const moduleIn = (root: string, parts: string[], fewest: number): string | undefined => {
    for (let count = parts.length; count >= Math.max(fewest, parts.length - 1); count--) {
      const stem = [root, ...parts.slice(0, count)].filter(Boolean).join("/");
      const found = [`${stem}.py`, `${stem}/__init__.py`].find((path) => paths.has(path));
      if (found) return found;
    }
    return undefined;
  };
  return (from, specifier) => {
    const dots = specifier.search(/[^.]|$/);
    const parts = specifier.slice(dots).split(".").filter(Boolean);
    const folders = dots
      ? [posix.join(folderOf(from), "../".repeat(dots - 1), ".").replace(/^\.$/, "")]
      : [rootOf(folderOf(from)), "", "src", roots.get(parts[0] ?? "") ?? ""];
    return folders.flatMap((folder) => moduleIn(folder, parts, dots ? 0 : 1) ?? []).slice(0, 1);
  };
}

export const python: Language = {
  grammars: { py: "python", pyi: "python" },
  declared,
  wrappers: new Set(["if_statement", "elif_clause", "else_clause", "try_statement", "except_clause", "block"]),
  imports,
  resolver,
};
