import type { SyntaxNode } from "@planmesh/code-map";
import { InputError, messageOf, type Project } from "@planmesh/contracts";
import type { Files } from "@planmesh/sandbox";
import {
  crateNameOf,
  LOCK,
  MANIFEST,
  modulePathOf,
  packageNameOf,
  parsePackage,
  rustProfile,
} from "@planmesh/targets/rust";
import { parse } from "smol-toml";
import { type CompiledLanguage, childrenOf, headOf, nodesOf } from "../compiled/language.ts";
import { compiledTools } from "../compiled/tools.ts";
import { textOf } from "../files.ts";
import type { PackageChanges } from "../package-changes.ts";
import { hollow, isFunction } from "./hollow.ts";
import { completed, modulesOf, omissions } from "./modules.ts";

const LISTS = [
  ["packages", "dependencies", ""],
  ["devPackages", "dev-dependencies", "--dev"],
] as const;

function tableOf(manifest: string | undefined, name: string): Record<string, unknown> {
  try {
    return Object(parse(manifest ?? "")[name]);
  } catch (error) {
    throw new InputError(`${MANIFEST} can't be read. Correct it: ${messageOf(error)}`);
  }
}

function pinScript(project: Project, manifest: string | undefined, { changed, removed }: PackageChanges): string {
  const fresh = `[package]\nname = "${packageNameOf(project.name)}"\nversion = "0.1.0"\nedition = "2021"\n\n[dependencies]`;
  const edits = LISTS.flatMap(([list, table, flag]) => {
    const present = Object.keys(tableOf(manifest, table));
    const wanted = project[list].flatMap((spec) => parsePackage(spec) ?? []);
    return [
      ...removed[list].filter((name) => present.includes(name)).map((name) => `cargo remove ${flag} '${name}'`),
      ...wanted
        .filter(({ name }) => changed.has(name) || !present.includes(name))
        .map(({ name, version, features }) => {
          const add = `cargo add ${flag} '${name}${version ? `@${version}` : ""}' --features '${features ?? ""}'`;
          // Cargo keeps the features that the manifest has, which the new version may lack.
          return present.includes(name) ? `${add} || { cargo remove ${flag} '${name}'; ${add}; }` : add;
        }),
    ];
  });
  return [
    ...(manifest === undefined ? [`echo '${fresh}' >${MANIFEST}`] : []),
    "mkdir src; touch src/lib.rs",
    ...edits,
    "cargo update --workspace",
  ].join("\n");
}

function declarations(root: SyntaxNode): Map<string, string> {
  const publicIn = (parent: SyntaxNode | null): SyntaxNode[] =>
    childrenOf(parent).filter((item) => item.text.startsWith("pub ") && item.type !== "mod_item");
  const textFor = (item: SyntaxNode): string => (isFunction(item) ? `${headOf(item)};` : item.text);
  const namesOf = (item: SyntaxNode): string[] =>
    item.type === "use_declaration"
      ? [...(item.text.match(/\w+(?=\s*[,};])/g) ?? [])]
      : [item.childForFieldName("name")?.text ?? ""];
  const members = childrenOf(root)
    .filter(({ type }) => type === "impl_item")
    .flatMap((block) => {
      const owner = block.childForFieldName("type")?.text.replace(/<.*/s, "");
      return publicIn(block.childForFieldName("body")).map(
        (item) => [`${owner}::${namesOf(item)}`, textFor(item)] as const,
      );
    });
  return new Map([
    ...publicIn(root).flatMap((item) => namesOf(item).map((name) => [name, textFor(item)] as const)),
    ...members,
  ]);
}

/** The paths in a `use` tree or an expression, with braces multiplied out. */
function pathsIn(node: SyntaxNode | null): string[] {
  if (node?.type === "use_list") return childrenOf(node).flatMap(pathsIn);
  if (node?.type !== "scoped_use_list") return node ? [node.text.replace(/\s.*/s, "")] : [];
  return pathsIn(node.childForFieldName("list")).map((rest) => `${node.childForFieldName("path")?.text}::${rest}`);
}

function imports(
  root: SyntaxNode,
  path: string,
  files: Files,
  allowed: string[],
): ReturnType<CompiledLanguage["imports"]> {
  const manifest = textOf(files, MANIFEST);
  const own = modulePathOf(path);
  const starts = new Map([
    ["crate", []],
    [crateNameOf(String(tableOf(manifest, "package").name)), []],
    ["self", own],
    ["super", own.slice(0, -1)],
  ]);
  const modules = modulesOf(files);
  const named = [
    ...nodesOf(root, "use_declaration").map((node) => node.childForFieldName("argument")),
    ...nodesOf(root, "scoped_identifier", "scoped_type_identifier").filter(
      ({ parent }) => !/^scoped_|^use_/.test(parent?.type ?? ""),
    ),
  ]
    .flatMap(pathsIn)
    .concat(
      nodesOf(root, "token_tree").flatMap(
        ({ text }) => text.replaceAll(/"(\\.|[^"\\])*"/g, "").match(/\w+(::\w+)+/g) ?? [],
      ),
    )
    .map((text) => text.split("::"));
  const used = named.flatMap(([first = "", ...rest]) => {
    const start = starts.get(first);
    const names = start ? [...start, ...rest] : [];
    return names.map((_, index) => modules.get(names.slice(0, index + 1).join("::"))).findLast(Boolean) ?? [];
  });
  const children = nodesOf(root, "mod_item").flatMap(
    (item) => modules.get([...own, item.childForFieldName("name")?.text].join("::")) ?? [],
  );
  const crates = LISTS.flatMap(([, table]) => Object.keys(tableOf(manifest, table)));
  return {
    paths: [...new Set([...used, ...children.filter((child) => allowed.includes(child))])].filter(
      (file) => file !== path,
    ),
    packages: crates.filter((name) => named.some(([first]) => first === crateNameOf(name))),
  };
}

const tricks = (root: SyntaxNode, inTests: boolean): SyntaxNode[] =>
  inTests
    ? nodesOf(root, "macro_invocation", "attribute_item").filter(({ text }) =>
        /^(include\w*!|#\[path\b).*\.rs"/s.test(text),
      )
    : [];

export const rustTools = compiledTools({
  profile: rustProfile,
  manifest: MANIFEST,
  lock: LOCK,
  ignored: ["/target/"],
  install: "cargo fetch",
  compile: {
    code: "cargo check --quiet --message-format=short",
    all: "cargo check --quiet --tests --message-format=short",
  },
  nameOf: (spec) => parsePackage(spec)?.name,
  pinScript,
  samples: () => ({}),
  completed,
  omissions,
  declarations,
  imports,
  tricks,
  hollow,
});
