import { posix } from "node:path";
import type { Node } from "@vscode/tree-sitter-wasm";
import {
  type Declared,
  field,
  groupBy,
  type Language,
  type Layout,
  named,
  packageFolders,
  present,
  type Resolve,
} from "./language.ts";

const OWN_PACKAGE = ".";

function declared(node: Node): Declared | undefined {
  switch (node.type) {
    case "function_declaration":
      return named(node, /^(Test|Fuzz|Example)([^a-z]|$)/.test(field(node, "name")?.text ?? "") ? "test" : "function");
    case "method_declaration": {
      const method = named(node, "function");
      const receiver = field(node, "receiver")?.descendantsOfType("type_identifier")[0]?.text;
      return method && { ...method, name: `${receiver}.${method.name}` };
    }
    case "type_declaration":
    case "const_declaration":
    case "var_declaration": {
      const name = field(node.descendantsOfType(["type_spec", "type_alias", "const_spec", "var_spec"])[0], "name");
      return name && { name: name.text, kind: node.type === "type_declaration" ? "type" : "variable" };
    }
    default:
      return undefined;
  }
}

function imports(root: Node): string[] {
  const specs = present(root.descendantsOfType("import_spec"));
  return [OWN_PACKAGE, ...specs.flatMap((spec) => field(spec, "path")?.text.slice(1, -1) ?? [])];
}

/** An import names every file of a package. A test reaches its own package with none. */
function resolver(layout: Layout): Resolve {
  const isTest = (path: string) => path.endsWith("_test.go");
  const files = groupBy(layout.paths, (path) =>
    path.endsWith(".go") && !isTest(path) ? posix.dirname(path) : undefined,
  );
  const modules = [...packageFolders(layout, "go.mod")].sort(([a], [b]) => b.length - a.length);
  return (from, specifier) => {
    if (specifier === OWN_PACKAGE) return (isTest(from) && files.get(posix.dirname(from))) || [];
    const module = modules.find(([name]) => `${specifier}/`.startsWith(`${name}/`));
    return (module && files.get(posix.join(module[1], specifier.slice(module[0].length), "."))) ?? [];
  };
}

export const go: Language = {
  grammars: { go: "go" },
  declared,
  wrappers: new Set(),
  imports,
  resolver,
  manifest: { name: "go.mod", read: (text) => ({ name: /^module\s+"?([^\s"]+)/m.exec(text)?.[1] }) },
};
