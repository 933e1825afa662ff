import { posix } from "node:path";
import type { Component } from "@planmesh/contracts";
import type { TargetProfile } from "../profile.ts";
import code from "./guides/code.md?raw";
import planning from "./guides/planning.md?raw";
import tests from "./guides/tests.md?raw";

export const MANIFEST = "go.mod";
export const LOCK = "go.sum";

const PROJECT_FILES = [MANIFEST, LOCK, "README.md", ".gitignore"];
const CONFIGURATION = /(^|\/)go\.(mod|sum|work)|^vendor\/|^\.env$|^planmesh\.(yaml|lock)$|\.(s|c|syso)$/i;
/** Go passes over such folders and files, or builds them for one system only. */
const PASSED_OVER = /(^|\/)([._]|testdata\/)|_(linux|darwin|windows|android|ios|js|wasm|amd64|arm64|arm)(_test)?\.go$/;
const PACKAGE_SPEC = /^([a-z0-9][a-z0-9-]*(?:\.[a-z0-9-]+)+(?:\/\w[\w.~-]*)*)(?:@(latest|v\d[\w.+-]*))?$/;
const DEFINITION = /^(?:func(?: *\([^)]*?(\w+)(?:\[[^)]*\])?\))?|type|var|const) +([\p{L}_][\p{L}\p{N}_]*)/gmu;

/** A new module is named under the domain that is set aside for examples, so that it hides no real one. */
export const moduleNameOf = (projectName: string): string => `example.com/${projectName.replace(/\.+$/, "")}`;

export function parsePackage(spec: string): { name: string; version: string | undefined } | undefined {
  const [, name, version] = (spec.length <= 256 && PACKAGE_SPEC.exec(spec)) || [];
  return name === undefined ? undefined : { name, version };
}

const isTest = (path: string): boolean => path.endsWith("_test.go");
const isModule = (path: string): boolean => path.endsWith(".go") && !isTest(path) && !PASSED_OVER.test(path);

function checkPaths({ files, tests: testFile }: Component): string[] {
  const folder = posix.dirname(files[0] ?? "");
  const isBeside = (path: string): boolean => posix.dirname(path) === folder && /^[\w/-]+\.go$/.test(path);
  const problems = files.flatMap((path, index) => {
    if (PROJECT_FILES.some((file) => file.toLowerCase() === path.toLowerCase()) || CONFIGURATION.test(path)) {
      return [`${path} belongs to the project or configures its tools, so no component may own it.`];
    }
    if ((index > 0 && !path.endsWith(".go")) || (isModule(path) && isBeside(path))) return [];
    return [
      `${path} must be a .go file in the component's one folder, named for no test or system, such as internal/cart/cart.go.`,
    ];
  });
  if (testFile !== undefined && !(isTest(testFile) && isBeside(testFile) && !PASSED_OVER.test(testFile))) {
    problems.push(`${testFile} must be a _test.go file beside ${files[0]}.`);
  }
  return problems;
}

function checkEntry(entry: string, rootModule: string): string[] {
  const folder = posix.dirname(rootModule);
  const started = /^go run (\.|\.\/[\w/-]+?)\/?(?: +[\w./=:<>[\]-]+)*$/.exec(entry.trim())?.[1];
  if (started !== undefined && posix.normalize(started) === folder) return [];
  return [`The entry must start the root's package: "go run ${folder === "." ? "." : `./${folder}`}".`];
}

export const goProfile: TargetProfile = {
  name: "go",
  guides: { planning, code, tests },
  projectFiles: PROJECT_FILES,
  sourceFolders: ["cmd", "internal", "pkg", "tests"],
  checkPaths,
  checkEntry,
  checkPackage: (spec) =>
    parsePackage(spec)
      ? []
      : [
          `${JSON.stringify(spec)} is not a Go module. Write its path and, if needed, a version, such as "github.com/google/uuid@v1.6.0".`,
        ],
  importHint: (from, to, name = "NAME") =>
    posix.dirname(from) === posix.dirname(to)
      ? `${to} is in the same package, so it needs no import`
      : `import "${posix.join(moduleNameOf(name), posix.dirname(to))}"`,
  supportFiles: () => [],
  isModule,
  isTest,
  testsFor: (module) => module.replace(/\.go$/, "_test.go"),
  definedNames: (path, text) =>
    path.endsWith(".go")
      ? [...text.matchAll(DEFINITION)].map(([, type, name]) => (type ? `${type}.${name}` : `${name}`))
      : [],
  commands: ({ entry }) => ({ install: ["go mod download"], ...(entry ? { run: entry } : {}), test: "go test ./..." }),
};
