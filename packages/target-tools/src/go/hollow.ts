import { posix } from "node:path";
import type { SyntaxNode } from "@planmesh/code-map";
import type { ComponentUnderTest } from "@planmesh/contracts";
import { childrenOf, ENTRY_MARK, headOf, nodesOf, replaced } from "../compiled/language.ts";

/** A package's tests run in a program of their own, whose name ends in `.test`. */
const NOTE_START = `package main

import ("os"; "path/filepath"; "runtime")

func init() {
	if _, file, _, _ := runtime.Caller(0); filepath.Ext(os.Args[0]) != ".test" {
		os.WriteFile(filepath.Join(filepath.Dir(file), "${ENTRY_MARK}"), nil, 0o644)
	}
}
`;

export const isFunction = ({ type }: SyntaxNode): boolean =>
  type === "function_declaration" || type === "method_declaration";

function hollowBody(declaration: SyntaxNode): string {
  const result = declaration.childForFieldName("result");
  const results = result?.type === "parameter_list" ? childrenOf(result) : result ? [result] : [];
  if (results.some((one) => one.type === "parameter_declaration" && one.childForFieldName("name"))) return "{ return }";
  const types = results.map(
    (one) => (one.type === "parameter_declaration" ? one.childForFieldName("type") : one)?.text ?? "",
  );
  const values = types.map((type) => (type.startsWith("*") ? `new(${type.slice(1)})` : `*new(${type})`));
  return `{ return ${values.join(", ")} }`;
}

/** The interface with functions that return zero values, in place of all the component's code. */
export function hollow(
  contract: SyntaxNode,
  { files: [module = "", ...others] }: ComponentUnderTest,
): Record<string, string> {
  const functions = childrenOf(contract).filter(isFunction);
  const clause = nodesOf(contract, "package_clause")[0]?.text ?? "";
  return {
    [module]: replaced(
      contract,
      functions.map((node) => [node, `${headOf(node)} ${hollowBody(node)}`]),
    ),
    ...Object.fromEntries(others.filter((path) => path.endsWith(".go")).map((path) => [path, clause])),
    ...(clause === "package main" && { [posix.join(posix.dirname(module), "planmesh_entry.go")]: NOTE_START }),
  };
}

/** Honest tests trip over zero values, and one panic would end them all. Here it fails only its own test. */
export function survivingPanics(root: SyntaxNode): string {
  const edits = nodesOf(root, "function_declaration", "func_literal").flatMap((node): [SyntaxNode, string][] => {
    const name = /^\(\s*([A-Za-z]\w*) +\*testing\.T\s*\)$/.exec(node.childForFieldName("parameters")?.text ?? "")?.[1];
    const brace = node.childForFieldName("body")?.firstChild;
    return name && brace
      ? [[brace, `{ defer func() { if panicked := recover(); panicked != nil { ${name}.Error(panicked) } }();`]]
      : [];
  });
  return replaced(root, edits);
}
