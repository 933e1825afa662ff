import type { Component } from "@planmesh/contracts";
import type { TargetProfile } from "../profile.ts";
import browser from "./guides/browser.md?raw";
import code from "./guides/code.md?raw";
import planning from "./guides/planning.md?raw";
import tests from "./guides/tests.md?raw";
import { isModule, isTest, PROJECT_FILES, parsePackage, specifierFor } from "./layout.ts";

/** Hidden files, installed packages, and whatever npm, tsc or vitest would read as settings, in any folder. */
const CONFIGURATION =
  /(^|\/)(\.|node_modules\/|__(mocks|snapshots)__\/|(package(-lock)?|npm-shrinkwrap|[jt]sconfig[^/]*)\.json$|(vite|vitest|postcss)\.(config|workspace)\.)/i;

const DEFINITION =
  /^(?:export\s+)?(?:default\s+)?(?:declare\s+)?(?:abstract\s+|async\s+)?(?:function\s*\*\s*|(?:function|class|const\s+enum|enum|interface|type|namespace|const|let|var)\s+)([\p{ID_Start}_$][\p{ID_Continue}$]*)/gmu;

function problemWithOwnedFile(path: string, _index: number, files: string[]): string[] {
  if (PROJECT_FILES.some((file) => file.toLowerCase() === path.toLowerCase()) || CONFIGURATION.test(path)) {
    return [`${path} is reserved for the project's own configuration; choose another path`];
  }
  if (isTest(path) || path.startsWith("tests/")) return [`${path} is a test's path; name a test file under "tests"`];
  // Beside a.ts, an a.js would be the one that runs, unchecked.
  const isBesideModule = path.startsWith("src/") || files.includes(path.replace(/\.\w+$/, ".ts"));
  if (isBesideModule && /\.([cm]?jsx?|[cm]ts|d\.ts)$/i.test(path)) {
    return [`${path} must be a .ts module; a script for a browser belongs in a folder such as public/`];
  }
  return [];
}

function checkPaths({ files, tests: testFile }: Component): string[] {
  const problems = files.flatMap(problemWithOwnedFile);
  const [module = ""] = files;
  if (problems.length === 0 && !isModule(module)) {
    problems.push(`${module} must be a .ts file, since the first file is the component's module`);
  }
  if (testFile !== undefined && (!/.\.(test|spec)\.tsx?$/.test(testFile) || CONFIGURATION.test(testFile))) {
    problems.push(`${testFile} must be a .test.ts file, such as tests/cart.test.ts`);
  }
  return problems;
}

function checkEntry(entry: string, rootModule: string): string[] {
  const started = /^(?:node --import[ =]tsx|npx tsx) (?:\.\/)?(\S+)(?: [\w./:=-]+)*$/.exec(entry)?.[1];
  return started === rootModule ? [] : [`the entry must start the root's module: node --import tsx ${rootModule}`];
}

export const typescriptProfile: TargetProfile = {
  name: "typescript",
  guides: { planning: planning.trim(), code: code.trim(), tests: tests.trim() },
  browser: { package: "playwright-core", guide: browser.trim() },
  projectFiles: PROJECT_FILES,
  sourceFolders: ["src", "tests"],
  checkPaths,
  checkEntry,
  checkPackage: (spec) =>
    parsePackage(spec)
      ? []
      : [`${JSON.stringify(spec)} is not an npm package; write name or name@range, as in yaml@^2`],
  importHint: (from, to) => `import { … } from "${specifierFor(from, to)}"`,
  supportFiles: () => [],
  isModule,
  isTest,
  testsFor: (module) => module.replace(/^(.*\/)?/, "tests/").replace(/\.\w+$/, ".test.ts"),
  definedNames: (path, text) =>
    isModule(path) || isTest(path)
      ? [...new Set([...text.matchAll(DEFINITION)].flatMap((match) => match[1] ?? []))]
      : [],
  installed: { folder: "node_modules", enter: [] },
  commands: ({ entry }) => ({ install: ["npm install"], ...(entry ? { run: entry } : {}), test: "npm test" }),
};
