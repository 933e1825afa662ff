import { type Declared, declaredIn, isPublic, listedExports } from "./declarations.ts";
import { applyEdits, type Edit, type Source, spanOf } from "./syntax.ts";

/** What the interface's own declaration of a name is called, while the name itself means the code's. */
export const DECLARED_SUFFIX = "__declared";

export interface Conformance {
  text: string;
  /** The export that each line puts to the test, by line number. Errors on other lines mean nothing. */
  exportAt: Map<number, string>;
}

function comparison({ id, node }: Declared, comparesTypes: boolean): string {
  const [actual, declared] = [id.name, id.name + DECLARED_SUFFIX];
  const assignable = (from: string, to: string): string => `((code: ${from}) => { const declared: ${to} = code; });`;
  switch (node.type) {
    case "TSModuleDeclaration":
      return "";
    case "TSEnumDeclaration":
      return (
        assignable(`keyof typeof ${declared}`, `keyof typeof ${actual}`) +
        assignable(`\`\${${declared}}\``, `\`\${${actual}}\``)
      );
    case "TSInterfaceDeclaration":
    case "TSTypeAliasDeclaration": {
      const count = node.typeParameters?.params.length ?? 0;
      const list = count === 0 ? "" : `<${Array(count).fill("any").join(", ")}>`;
      if (!comparesTypes) return "";
      return assignable(actual + list, declared + list) + assignable(declared + list, actual + list);
    }
    default:
      return `{ const declared: typeof ${declared} = ${actual}; }`;
  }
}

/** Private members would make the interface's class match no other. */
function hiddenMembers({ node }: Declared): Edit[] {
  if (node.type !== "ClassDeclaration") return [];
  return node.body.body.flatMap((member) => {
    if (!("kind" in member) || member.kind !== "constructor")
      return isPublic(member) ? [] : { ...spanOf(member), text: "" };
    return member.params.flatMap((parameter) =>
      parameter.type === "TSParameterProperty" && (parameter.accessibility ?? "public") !== "public"
        ? { start: spanOf(parameter).start, end: spanOf(parameter.parameter).start, text: "" }
        : [],
    );
  });
}

/**
 * A module that compiles only if the code at `specifier` exports what the interface declares.
 * Each signature refers to the code's own classes and enums, since two declarations of those never match.
 */
export function conformanceOf(contract: Source, specifier: string): Conformance {
  const statements = contract.tree.program.body;
  const exported = declaredIn(statements).filter(({ exportedAs }) => exportedAs !== undefined);
  const renamed = applyEdits(
    contract.text,
    exported.flatMap((declared) => {
      const end = spanOf(declared.id).start + declared.id.name.length;
      return [{ start: end, end, text: DECLARED_SUFFIX }, ...hiddenMembers(declared)];
    }),
  );
  const importing = (name: string, local: string): string =>
    `import { ${JSON.stringify(name)} as ${local} } from ${JSON.stringify(specifier)};`;
  // A type branded with a unique symbol differs from every copy of itself.
  const comparesTypes = !/\bunique\s+symbol\b/.test(contract.text);
  const checks = new Map<string, string>();
  for (const declared of exported) {
    const name = declared.exportedAs ?? "";
    checks.set(name, (checks.get(name) ?? importing(name, declared.id.name)) + comparison(declared, comparesTypes));
  }
  for (const [index, { name }] of listedExports(statements).entries()) {
    if (!checks.has(name)) checks.set(name, importing(name, `listed${index}${DECLARED_SUFFIX}`));
  }
  const firstLine = renamed.split(/\r\n|[\n\r\u2028\u2029]/).length + 2;
  return {
    text: `${renamed}\n;export {};\n${[...checks.values()].join("\n")}\n`,
    exportAt: new Map([...checks.keys()].map((name, index) => [firstLine + index, name])),
  };
}
