import type { Component } from "@planmesh/contracts";
import type { TargetProfile } from "../profile.ts";
import code from "./guides/code.md?raw";
import planning from "./guides/planning.md?raw";
import tests from "./guides/tests.md?raw";

export const MANIFEST = "Cargo.toml";
export const LOCK = "Cargo.lock";
export const LIBRARY = "src/lib.rs";
export const PROGRAM = "src/main.rs";

const PROJECT_FILES = [MANIFEST, LOCK, "README.md", ".gitignore"];
const CONFIGURATION =
  /(^|\/)(Cargo\.(toml|lock)$|\.cargo\/|rust-toolchain)|^(target|tests)\/|^\.env$|^planmesh\.(yaml|lock)$/i;
const KEYWORDS = new Set(
  `as async await box break const continue crate do dyn else enum extern false final fn for gen if impl in let loop macro
  match mod move mut override priv pub ref return self static struct super trait true try type unsafe use where while
  yield`.split(/\s+/),
);
const PACKAGE_SPEC = /^([A-Za-z][\w-]{0,63})(?:@([\d^~=<>][\w.,^~=<>*+-]*))?(?:\[(\w[\w,-]*)\])?$/;
const DEFINITION =
  /^(?:pub(?:\([^)]*\))? +)?(?:(?:const|async|unsafe) +)*(?:fn|struct|enum|trait|type|const|static) +(\w+)/gm;

/** Cargo takes no dot in a name, and no digit first. */
export const packageNameOf = (projectName: string): string =>
  projectName.toLowerCase().replaceAll(".", "-").replace(/^\d/, "app-$&");
export const crateNameOf = (packageName: string): string => packageName.replaceAll("-", "_");

/** Splits `name@version[feature,feature]`. */
export function parsePackage(spec: string): { name: string; version?: string; features?: string } | undefined {
  const [, name, version, features] = (spec.length <= 256 && PACKAGE_SPEC.exec(spec)) || [];
  return name === undefined ? undefined : { name, version, features };
}

/** The names that lead from the crate to a file's module. */
export function modulePathOf(path: string): string[] {
  return path === LIBRARY || path === PROGRAM
    ? []
    : path
        .replace(/(\/mod)?\.rs$/, "")
        .split("/")
        .slice(1);
}

const isTest = (path: string): boolean => /^tests\/[\w-]+\.rs$/.test(path);
const isModule = (path: string): boolean =>
  /^src(?!\/bin\/|\/mod\.rs)(\/[a-z_][a-z0-9_]*)+\.rs$/.test(path) &&
  !modulePathOf(path).some((name) => KEYWORDS.has(name));

function checkPaths({ files, tests: testFile }: Component): string[] {
  const problems = files.flatMap((path, index) => {
    if (PROJECT_FILES.some((file) => file.toLowerCase() === path.toLowerCase()) || CONFIGURATION.test(path)) {
      return [`${path} belongs to the project, its tools or its tests, so no component may own it.`];
    }
    if ((index > 0 && !path.endsWith(".rs")) || isModule(path)) return [];
    return [`${path} must be a module under src/, in lower case and no keyword, such as src/cart.rs.`];
  });
  if (files.includes(PROGRAM) && !files.includes(LIBRARY)) {
    problems.push(`The owner of ${PROGRAM} must own ${LIBRARY} too, which declares the other modules.`);
  }
  if (testFile !== undefined && !isTest(testFile))
    problems.push(`${testFile} must be directly in tests/, such as tests/cart.rs.`);
  return problems;
}

function importHint(from: string, to: string, name = "NAME"): string {
  if (to === PROGRAM) return `start the program with Command::new(env!("CARGO_BIN_EXE_${packageNameOf(name)}"))`;
  const crate = isTest(from) || from === PROGRAM ? crateNameOf(packageNameOf(name)) : "crate";
  return `use ${[crate, ...modulePathOf(to)].join("::")}::…;`;
}

export const rustProfile: TargetProfile = {
  name: "rust",
  guides: { planning, code, tests },
  projectFiles: PROJECT_FILES,
  sourceFolders: ["src", "tests"],
  checkPaths,
  checkRoot: (rootModule) =>
    [LIBRARY, PROGRAM].includes(rootModule)
      ? []
      : [`The root's first file must be ${PROGRAM}, or ${LIBRARY} for a library.`],
  checkEntry: (entry, rootModule) =>
    rootModule === PROGRAM && /^cargo run(?: +[\w./=:<>[\]-]+)*$/.test(entry.trim())
      ? []
      : [`The entry must be "cargo run", and the root's first file ${PROGRAM}.`],
  checkPackage: (spec) =>
    parsePackage(spec)
      ? []
      : [
          `${JSON.stringify(spec)} is not a crate. Write its name and, if needed, a version and features, such as "serde@1[derive]".`,
        ],
  importHint,
  supportFiles: () => [],
  isModule,
  isTest,
  testsFor: (module) => `tests/${modulePathOf(module).join("_") || "root"}.rs`,
  definedNames: (path, text) =>
    path.endsWith(".rs") ? [...text.matchAll(DEFINITION)].flatMap(([, name]) => name ?? []) : [],
  commands: ({ entry }) => ({ install: ["cargo build"], ...(entry ? { run: entry } : {}), test: "cargo test" }),
};
