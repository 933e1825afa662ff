import { InputError, messageOf, type Project } from "@planmesh/contracts";
import { MANIFEST, nameOf } from "@planmesh/targets/python";
import { parse } from "smol-toml";
import { z } from "zod";
import type { PackageChanges } from "../package-changes.ts";

export interface Declared {
  packages: string[];
  devPackages: string[];
}

const TEST_FRAMEWORK = "pytest>=8";
const DEVELOPMENT_GROUPS = ["dev", "test", "tests"];
const Groups = z.record(z.string(), z.array(z.unknown())).optional();
const Manifest = z.object({
  project: z
    .object({
      dependencies: z.array(z.string()).optional(),
      "optional-dependencies": Groups,
      dynamic: z.array(z.string()).optional(),
    })
    .optional(),
  "dependency-groups": Groups,
});
/** A string, a comment or a bracket. */
const TOKEN = /"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#.*|[[\],]/g;

function parseManifest(text: string): z.infer<typeof Manifest> {
  try {
    return Manifest.parse(parse(text));
  } catch (error) {
    const reason = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new InputError(`${MANIFEST} can't be read. Correct it: ${reason}`);
  }
}

export function declaredIn(text: string): Declared {
  const { project, "dependency-groups": groups } = parseManifest(text);
  const development = DEVELOPMENT_GROUPS.flatMap((name) => [
    ...(project?.["optional-dependencies"]?.[name] ?? []),
    ...(groups?.[name] ?? []),
  ]);
  return {
    packages: project?.dependencies ?? [],
    devPackages: development.filter((entry) => typeof entry === "string"),
  };
}

function projectTable(project: Project): string {
  const name = JSON.stringify(project.name.replace(/[._-]+$/, ""));
  // A later version than the sandbox's would make the project impossible to install there.
  const asked = /\b3\.\d(?!\d)/.exec(project.languageVersion ?? "")?.[0];
  return `[project]\nname = ${name}\nversion = "0.1.0"\nrequires-python = ">=${asked ?? "3.10"}"\ndependencies = []\n`;
}

/** Setuptools finds by itself what is under src/, and nothing else for certain. */
function packagingOf(rootModule: string): string {
  const script = rootModule.includes("/") ? "" : `[tool.setuptools]\npy-modules = ["${rootModule.slice(0, -3)}"]\n\n`;
  return `${script}[tool.setuptools.packages.find]\nwhere = [".", "src"]\nexclude = ["tests*"]\nnamespaces = false\n\n`;
}

export function newManifest(project: Project): string {
  const { rootModule = "src/" } = project;
  const underSrc = rootModule.startsWith("src/");
  return `${projectTable(project)}
[project.optional-dependencies]
dev = []

[build-system]
requires = ["setuptools>=68"]
build-backend = "setuptools.build_meta"

${underSrc ? "" : packagingOf(rootModule)}[tool.pytest.ini_options]
${underSrc ? 'testpaths = ["tests"]\npythonpath = ["src", "tests"]' : 'pythonpath = [".", "src", "tests"]'}
addopts = "--import-mode=importlib"
`;
}

interface Token {
  text: string;
  start: number;
  end: number;
}

/** Where the heading of `table` ends; and the tokens of its array `key`, with both brackets and without comments. */
function locate(text: string, table: string, key: string): { start?: number; tokens: Token[] } {
  const heading = new RegExp(String.raw`^[ \t]*\[ *${table} *\].*`, "m").exec(text);
  if (!heading) return { tokens: [] };
  const start = heading.index + heading[0].length;
  const section = text.slice(start).split(/^[ \t]*\[+[\w."' -]+\]+[ \t]*(?:#.*)?$/m, 1)[0] ?? "";
  const opening = new RegExp(String.raw`^[ \t]*"?${key}"? *= *(?=\[)`, "m").exec(section);
  if (!opening) return { start, tokens: [] };
  const offset = start + opening.index + opening[0].length;
  const tokens = [...text.slice(offset).matchAll(TOKEN)]
    .map(({ 0: token, index }) => ({ text: token, start: offset + index, end: offset + index + token.length }))
    .filter((token) => !token.text.startsWith("#"));
  return { start, tokens: tokens.slice(0, tokens.findIndex((token) => token.text === "]") + 1) };
}

/** Appends to the array `key` of `table`, making either if need be, and leaves every other character as it is. */
function append(text: string, table: string, key: string, items: string[]): string {
  if (items.length === 0) return text;
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const lines = items.map((item) => `    ${JSON.stringify(item)},${newline}`).join("");
  const array = `${key} = [${newline}${lines}]`;
  const { start, tokens } = locate(text, table, key);
  if (start === undefined) return `${text}${newline}[${table}]${newline}${array}${newline}`;
  const [last, closing] = tokens.slice(-2);
  if (!last || !closing) return `${text.slice(0, start)}${newline}${array}${text.slice(start)}`;
  const comma = [",", "["].includes(last.text) ? "" : ",";
  const between = text.slice(last.end, closing.start).trimEnd();
  return `${text.slice(0, last.end)}${comma}${between}${newline}${lines}${text.slice(closing.start)}`;
}

/** Replaces and removes the requirements of one array. Comments stay. */
function revise(text: string, table: string, key: string, changed: Map<string, string>, removed: string[]): string {
  return locate(text, table, key).tokens.reduceRight((result, { text: token, start, end }) => {
    const name = nameOf(token.slice(1, -1).replaceAll('\\"', '"')) ?? "";
    const [before, after] = [result.slice(0, start), result.slice(end)];
    if (!removed.includes(name)) return changed.has(name) ? before + JSON.stringify(changed.get(name)) + after : result;
    const rest = after.replace(/^((?:\s|#.*\n)*),/, "$1").replace(/^[ \t]+/, "");
    return (/^\r?\n/.test(rest) ? before.replace(/\r?\n[ \t]*$/, "") : before) + rest;
  }, text);
}

/** The manifest with the changed versions, and without the removed packages. */
export function withChanges(text: string, { changed, removed }: PackageChanges): string {
  let revised = revise(text, "project", "dependencies", changed, removed.packages);
  for (const table of ["project.optional-dependencies", "dependency-groups"]) {
    for (const group of DEVELOPMENT_GROUPS) revised = revise(revised, table, group, changed, removed.devPackages);
  }
  const declared = declaredIn(revised);
  const left = (["packages", "devPackages"] as const).flatMap((list) =>
    declared[list].filter((requirement) => {
      const name = nameOf(requirement) ?? "";
      return removed[list].includes(name) || (changed.get(name) ?? requirement) !== requirement;
    }),
  );
  if (left.length === 0) return revised;
  throw new InputError(
    `${MANIFEST} is laid out in a way that can't be edited safely. Change ${left.join(", ")} yourself.`,
  );
}

function missingFrom(present: string[], wanted: string[]): string[] {
  const names = new Set(present.map(nameOf));
  return wanted.filter((requirement) => !names.has(nameOf(requirement)) && names.add(nameOf(requirement)));
}

/** Adds the project's packages. A package that the manifest already names keeps the manifest's versions. */
export function mergePackages(text: string, project: Project): string {
  const declared = declaredIn(text);
  const packages = missingFrom(declared.packages, project.packages);
  const devPackages = missingFrom(
    [...declared.packages, ...declared.devPackages, ...packages],
    [...project.devPackages, TEST_FRAMEWORK],
  );
  if (packages.length + devPackages.length === 0) return text;
  const table = parseManifest(text).project;
  const based = table ? text : `${text}\n${projectTable(project)}`;
  const merged = append(
    append(based, "project", "dependencies", packages),
    "project.optional-dependencies",
    "dev",
    devPackages,
  );
  const isDynamic = table?.dynamic?.some((field) => field.endsWith("dependencies"));
  if (isDynamic || !declaresAll(merged, [...packages, ...devPackages])) {
    throw new InputError(
      `${MANIFEST} is laid out in a way that can't be edited safely. Add ${[...packages, ...devPackages].join(", ")} to its [project] dependencies yourself.`,
    );
  }
  return merged;
}

function declaresAll(text: string, requirements: string[]): boolean {
  try {
    const { packages, devPackages } = declaredIn(text);
    return missingFrom([...packages, ...devPackages], requirements).length === 0;
  } catch {
    return false;
  }
}
