import { InputError, messageOf, type Project } from "@planmesh/contracts";
import { MANIFEST, nameOf } from "@planmesh/targets/python";
import { parse } from "smol-toml";
import { z } from "zod";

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
  return `[project]\nname = ${name}\nversion = "0.1.0"\nrequires-python = ">=3.10"\ndependencies = []\n`;
}

export function newManifest(project: Project): string {
  return `${projectTable(project)}
[project.optional-dependencies]
dev = []

[build-system]
requires = ["setuptools>=68"]
build-backend = "setuptools.build_meta"

[tool.pytest.ini_options]
testpaths = ["tests"]
pythonpath = ["src", "tests"]
addopts = "--import-mode=importlib"
`;
}

/** Appends to the array `key` of `table`, making either if need be, and leaves every other character as it is. */
function append(text: string, table: string, key: string, items: string[]): string {
  if (items.length === 0) return text;
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const lines = items.map((item) => `    ${JSON.stringify(item)},${newline}`).join("");
  const array = `${key} = [${newline}${lines}]`;
  const heading = new RegExp(String.raw`^[ \t]*\[ *${table} *\].*`, "m").exec(text);
  if (!heading) return `${text}${newline}[${table}]${newline}${array}${newline}`;
  const start = heading.index + heading[0].length;
  const section = text.slice(start).split(/^[ \t]*\[+[\w."' -]+\]+[ \t]*(?:#.*)?$/m, 1)[0] ?? "";
  const opening = new RegExp(String.raw`^[ \t]*"?${key}"? *= *\[`, "m").exec(section);
  if (!opening) return `${text.slice(0, start)}${newline}${array}${text.slice(start)}`;

  const inside = start + opening.index + opening[0].length;
  const tokens = [...text.slice(inside).matchAll(TOKEN)].filter(([token]) => !token.startsWith("#"));
  const closing = tokens.findIndex(([token]) => token === "]");
  const last = tokens[closing - 1];
  const afterLast = last ? inside + last.index + last[0].length : inside;
  const end = inside + (tokens[closing]?.index ?? 0);
  const comma = last && last[0] !== "," ? "," : "";
  return `${text.slice(0, afterLast)}${comma}${text.slice(afterLast, end).trimEnd()}${newline}${lines}${text.slice(end)}`;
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
