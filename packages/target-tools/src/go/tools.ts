import { posix } from "node:path";
import type { SyntaxNode } from "@planmesh/code-map";
import type { Project } from "@planmesh/contracts";
import type { Files } from "@planmesh/sandbox";
import { goProfile, LOCK, MANIFEST, moduleNameOf, parsePackage } from "@planmesh/targets/go";
import { type CompiledLanguage, childrenOf, headOf, nodesOf } from "../compiled/language.ts";
import { compiledTools } from "../compiled/tools.ts";
import { textOf } from "../files.ts";
import type { PackageChanges } from "../package-changes.ts";
import { hollow, isFunction, survivingPanics } from "./hollow.ts";

const USUAL_PACKAGES = ["encoding/json", "log", "os/exec", "regexp"];

const nameOf = (spec: string): string | undefined => parsePackage(spec)?.name;

/** No code imports a new module yet, so all of its packages are asked for, and Go's note that it is indirect is taken off. */
function pinScript(project: Project, manifest: string | undefined, { changed, removed }: PackageChanges): string {
  const wanted = [...project.packages, ...project.devPackages].flatMap((spec) => parsePackage(spec) ?? []);
  const required = new Set(manifest?.match(/\S+(?= v\d)/g));
  const fresh = wanted.filter(({ name }) => changed.has(name) || !required.has(name));
  const gone = [...removed.packages, ...removed.devPackages].filter((old) => !wanted.some(({ name }) => name === old));
  const edit = (file: string, program: string): string => `sed '${program}' ${file} >edited; mv edited ${file}`;
  return [
    ...(manifest === undefined ? [`go mod init '${moduleNameOf(project.name)}'`] : []),
    `touch ${LOCK}`,
    ...gone.flatMap((name) => [`go mod edit -droprequire '${name}'`, edit(LOCK, `\\|^${name} |d`)]),
    ...fresh.map(({ name, version = "latest" }) => `go get '${name}@${version}' '${name}/...@${version}'`),
    ...fresh.map(({ name }) => edit(MANIFEST, `\\|${name} v|s| // indirect$||`)),
    "go list -mod=mod -m all >/dev/null",
    ...(gone.length + fresh.length > 0 ? ["go mod edit -fmt"] : []),
  ].join("\n");
}

/** Each in a package of its own, since a module's root need not be one that can be imported. */
function samples({ packages, devPackages }: Project): Record<string, string> {
  const imported = [...USUAL_PACKAGES, ...[...packages, ...devPackages].flatMap((spec) => nameOf(spec) ?? [])];
  return Object.fromEntries(imported.map((path, index) => [`sample${index}/a.go`, `package a\nimport _ "${path}"\n`]));
}

function declarations(root: SyntaxNode): Map<string, string> {
  const all = childrenOf(root).flatMap((node): [string, string][] => {
    if (node.type === "type_declaration") {
      return childrenOf(node).map((spec) => [spec.childForFieldName("name")?.text ?? "", `type ${spec.text}`]);
    }
    const receiver = node.childForFieldName("receiver");
    const owner = receiver ? `${nodesOf(receiver, "type_identifier")[0]?.text}.` : "";
    return isFunction(node) ? [[owner + node.childForFieldName("name")?.text, headOf(node)]] : [];
  });
  return new Map(all.filter(([name]) => name.split(".").every((part) => /^\p{Lu}/u.test(part))));
}

const importPaths = (root: SyntaxNode): SyntaxNode[] =>
  nodesOf(root, "import_spec").flatMap((spec) => spec.childForFieldName("path") ?? []);

function imports(
  root: SyntaxNode,
  path: string,
  files: Files,
  allowed: string[],
): ReturnType<CompiledLanguage["imports"]> {
  const manifest = textOf(files, MANIFEST) ?? "";
  const module = /^module\s+"?([^\s"]+)/m.exec(manifest)?.[1] ?? "";
  const named = importPaths(root).map(({ text }) => text.slice(1, -1));
  const isUnder = (name: string, prefix: string): boolean => `${name}/`.startsWith(`${prefix}/`);
  const filesIn = (folder: string): string[] =>
    [...files.keys()].filter((file) => file !== path && goProfile.isModule(file) && posix.dirname(file) === folder);
  const paths = named
    .filter((name) => isUnder(name, module))
    .flatMap((name) => {
      const all = filesIn(posix.join(".", name.slice(module.length)));
      return all.some((file) => allowed.includes(file)) ? all.filter((file) => allowed.includes(file)) : all;
    });
  const beside = filesIn(posix.dirname(path)).filter((file) => goProfile.isTest(path) || allowed.includes(file));
  const outside = named.filter((name) => /^[^/]*\./.test(name) && !isUnder(name, module));
  const required = manifest.match(/\S+(?= v\d)/g) ?? [];
  return {
    paths: [...paths, ...beside],
    packages: outside.map((name) => required.find((one) => isUnder(name, one)) ?? name),
  };
}

function tricks(root: SyntaxNode, inTests: boolean): SyntaxNode[] {
  if (!inTests) return importPaths(root).filter(({ text }) => /^.testing\b/.test(text));
  const names = nodesOf(root, "function_declaration").flatMap((node) => node.childForFieldName("name") ?? []);
  return names.filter(({ text }) => text === "TestMain");
}

export const goTools = compiledTools({
  profile: goProfile,
  manifest: MANIFEST,
  lock: LOCK,
  ignored: ["*.test", "*.out"],
  install: "go mod download",
  // `go build` would also link, which a part of a main package can't.
  compile: { code: "go list -export ./...", all: "go list -export -test ./..." },
  nameOf,
  pinScript,
  samples,
  completed: (files) => files,
  omissions: () => [],
  declarations,
  imports,
  tricks,
  hollow,
  forHollowRun: survivingPanics,
});
