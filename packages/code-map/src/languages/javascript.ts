import { posix } from "node:path";
import type { Node } from "@vscode/tree-sitter-wasm";
import { type DeclarationKind, folderOf } from "../code-map.ts";
import {
  type Declared,
  field,
  type Language,
  type Layout,
  named,
  type Package,
  packageFolders,
  present,
  type Resolve,
} from "./language.ts";

const KINDS: Record<string, DeclarationKind> = {
  function_declaration: "function",
  generator_function_declaration: "function",
  function_signature: "function",
  method_definition: "function",
  abstract_method_signature: "function",
  class_declaration: "class",
  abstract_class_declaration: "class",
  interface_declaration: "type",
  type_alias_declaration: "type",
  enum_declaration: "type",
  internal_module: "module",
  module: "module",
};
const FUNCTIONS = new Set(["arrow_function", "function_expression", "generator_function"]);
const EXTENSIONS = ["", ".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".json", ".d.ts"];

const isRequire = (node: Node | undefined) => /^(await )?(require|import)\(/.test(node?.text ?? "");

/** A name that is given a value, as in `const a = …`, `app.a = b.a = …` or `{ a: … }`. */
function assigned(name: Node | undefined, value: Node | undefined): Declared | undefined {
  if (!name || isRequire(value)) return undefined;
  if (value?.type === "assignment_expression") return assigned(field(value, "left"), field(value, "right"));
  if (value?.type === "class") return { name: name.text, kind: "class", body: field(value, "body") };
  if (value && FUNCTIONS.has(value.type)) return { name: name.text, kind: "function", body: field(value, "body") };
  return { name: name.text, kind: "variable", body: value?.type === "object" ? value : undefined };
}

/** `describe("…", …)`, `it.each(…)("…", …)` and the like. */
function testCall(call: Node): Declared | undefined {
  const callee = /^(?:(describe|suite|context)|it|test)\b/.exec(field(call, "function")?.text ?? "");
  const parts = present(field(call, "arguments")?.namedChildren ?? []);
  const title = parts[0]?.text.replace(/^["'`]|["'`]$/g, "");
  if (!callee || !title) return undefined;
  const body = field(
    parts.find((part) => FUNCTIONS.has(part.type)),
    "body",
  );
  return { name: title, kind: callee[1] ? "suite" : "test", body };
}

function expression(node: Node | null): Declared | undefined {
  if (node?.type === "assignment_expression") return assigned(field(node, "left"), field(node, "right"));
  if (node?.type === "call_expression") return testCall(node);
  return node ? named(node, KINDS[node.type]) : undefined;
}

function exported(node: Node): Declared | undefined {
  const declaration = field(node, "declaration");
  if (declaration) return declared(declaration);
  const value = field(node, "value");
  const inner = value && assigned(node.child(1) ?? undefined, value);
  return inner && { ...inner, name: field(value, "name")?.text ?? "default" };
}

function declared(node: Node): Declared | undefined {
  switch (node.type) {
    case "export_statement":
      return exported(node);
    case "lexical_declaration":
    case "variable_declaration":
      return assigned(field(node.firstNamedChild, "name"), field(node.firstNamedChild, "value"));
    case "expression_statement":
      return expression(node.firstNamedChild);
    case "pair":
    case "field_definition":
    case "public_field_definition":
      return assigned(field(node, "key") ?? field(node, "name") ?? field(node, "property"), field(node, "value"));
    default:
      return named(node, KINDS[node.type]);
  }
}

function imports(root: Node): string[] {
  const types = ["import_statement", "export_statement", "import_require_clause", "call_expression"];
  return present(root.descendantsOfType(types)).flatMap((node) => {
    const isLoad = node.type === "call_expression" && /^(require|import)$/.test(node.firstChild?.text ?? "");
    const source = isLoad ? field(node, "arguments")?.firstNamedChild : field(node, "source");
    return source?.type === "string" ? [source.text.slice(1, -1)] : [];
  });
}

function readManifest(text: string): Package {
  const entryOf = (value: unknown): string | undefined => {
    if (typeof value === "string") return value;
    const choices: Record<string, unknown> = Object(value);
    const choice = choices["."] ?? choices.import ?? choices.default ?? choices.require;
    return choice === undefined ? undefined : entryOf(choice);
  };
  try {
    const { name, exports, main } = JSON.parse(text);
    return { name: typeof name === "string" ? name : undefined, entry: entryOf(exports) ?? entryOf(main) };
  } catch {
    return {};
  }
}

function resolver(layout: Layout): Resolve {
  const { paths, packages } = layout;
  const folders = packageFolders(layout, "package.json");
  const file = (stem: string) =>
    [stem, stem.replace(/\.([cm]?)js$/, ".$1ts"), stem.replace(/\.jsx?$/, ".tsx")]
      .flatMap((base) => EXTENSIONS.map((extension) => base + extension))
      .find((path) => paths.has(path));
  const module = (...parts: string[]) => {
    const stem = posix.join(...parts, ".").replace(/\/$/, "");
    const entry = packages.get(posix.join(stem, "package.json"))?.entry;
    const inside = [entry ?? "index", "index", "src/index"].map((name) => posix.join(stem, name));
    return [stem, ...inside].flatMap((candidate) => file(candidate) ?? []).slice(0, 1);
  };
  const packageOf = (folder: string): string =>
    !folder || packages.has(`${folder}/package.json`) ? folder : packageOf(folderOf(folder));
  return (from, specifier) => {
    if (specifier.startsWith(".")) return module(folderOf(from), specifier.replace(/\?.*/, ""));
    const [, name = "", rest = ""] = /^(@[^/]+\/[^/]+|[^/]+)\/?(.*)/.exec(specifier) ?? [];
    // "@/" and "~/" are the customary aliases of a package's own source.
    const folder = name === "@" || name === "~" ? packageOf(folderOf(from)) : folders.get(name);
    return folder === undefined ? [] : [...module(folder, rest), ...module(folder, "src", rest)].slice(0, 1);
  };
}

export const javascript: Language = {
  grammars: {
    js: "javascript",
    jsx: "javascript",
    mjs: "javascript",
    cjs: "javascript",
    ts: "typescript",
    mts: "typescript",
    cts: "typescript",
    tsx: "tsx",
  },
  declared,
  wrappers: new Set([
    "if_statement",
    "statement_block",
    "ambient_declaration",
    "expression_statement",
    "call_expression",
    "arguments",
    "parenthesized_expression",
    ...FUNCTIONS,
  ]),
  imports,
  resolver,
  manifest: { name: "package.json", read: readManifest },
};
