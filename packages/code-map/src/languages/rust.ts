import { posix } from "node:path";
import type { Node } from "@vscode/tree-sitter-wasm";
import type { DeclarationKind } from "../code-map.ts";
import {
  type Declared,
  field,
  type Language,
  type Layout,
  named,
  packageFolders,
  present,
  type Resolve,
} from "./language.ts";

const KINDS: Record<string, DeclarationKind> = {
  function_item: "function",
  function_signature_item: "function",
  macro_definition: "function",
  struct_item: "type",
  enum_item: "type",
  union_item: "type",
  type_item: "type",
  trait_item: "class",
  const_item: "variable",
  static_item: "variable",
};

function isTest(node: Node): boolean {
  for (let above = node.previousSibling; above?.type === "attribute_item"; above = above.previousSibling) {
    if (/^#\[(\w+::)*(rs)?test\b/.test(above.text)) return true;
  }
  return false;
}

function declared(node: Node): Declared | undefined {
  if (node.type === "mod_item") return field(node, "body") && named(node, "module");
  if (node.type !== "impl_item") return named(node, isTest(node) ? "test" : KINDS[node.type]);
  const name = field(node, "type")?.text.replace(/<.*/s, "");
  return name ? { name, kind: "class", body: field(node, "body") } : undefined;
}

/** The paths of a `use` tree, with its braces multiplied out. */
function used(node: Node | undefined): string[] {
  if (!node) return [];
  if (node.type === "use_list") return present(node.namedChildren).flatMap(used);
  if (node.type === "use_as_clause") return used(field(node, "path"));
  if (node.type !== "scoped_use_list") return [node.text];
  return used(field(node, "list")).map((rest) => `${field(node, "path")?.text}::${rest}`);
}

function imports(root: Node): string[] {
  return present(root.descendantsOfType(["use_declaration", "mod_item"])).flatMap((node) => {
    if (node.type === "mod_item") return field(node, "body") ? [] : [`self::${field(node, "name")?.text}`];
    // Inside an inline module, `super` is this same file.
    const isInline = node.parent?.type === "declaration_list";
    return used(field(node, "argument")).map((path) => (isInline ? path.replace(/^super\b/, "self") : path));
  });
}

function resolver(layout: Layout): Resolve {
  const crates = packageFolders(layout, "Cargo.toml");
  const fileOf = (module: string) =>
    [`${module}.rs`, ...["mod", "lib", "main"].map((name) => posix.join(module, `${name}.rs`))].find((path) =>
      layout.paths.has(path),
    );
  const moduleOf = (path: string) =>
    /(^|\/)(mod|lib|main|(tests|examples|benches)\/[^/]+)\.rs$/.test(path) ? posix.dirname(path) : path.slice(0, -3);
  const startOf = (from: string, first: string): string => {
    if (first === "crate") return /^(.*\/)?src(?=\/)/.exec(from)?.[0] ?? posix.dirname(from);
    const crate = crates.get(first);
    return crate ? posix.join(crate, "src") : posix.join(moduleOf(from), step(first));
  };
  const step = (name: string) => (name === "super" ? ".." : name.replace(/^self$/, "."));
  return (from, specifier) => {
    const [first = "", ...rest] = specifier.split("::");
    for (let count = rest.length; count >= 0; count--) {
      const found = fileOf(posix.join(startOf(from, first), ...rest.slice(0, count).map(step)));
      if (found) return [found];
    }
    return [];
  };
}

export const rust: Language = {
  grammars: { rs: "rust" },
  declared,
  wrappers: new Set(),
  imports,
  resolver,
  manifest: {
    name: "Cargo.toml",
    read: (text) => ({ name: /^\[package\][\s\S]*?^name\s*=\s*"([^"]+)"/m.exec(text)?.[1]?.replaceAll("-", "_") }),
  },
};
