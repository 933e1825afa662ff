import type { Component } from "@planmesh/contracts";
import type { TargetProfile } from "../profile.ts";
import browser from "./guides/browser.md?raw";
import code from "./guides/code.md?raw";
import planning from "./guides/planning.md?raw";
import tests from "./guides/tests.md?raw";
import { checkRequirement, nameOf } from "./requirement.ts";
import standardModulesText from "./standard-modules.txt?raw";

export const MANIFEST = "pyproject.toml";
export const LOCK = "requirements.lock";

const PROJECT_FILES = [MANIFEST, LOCK, "README.md", ".gitignore"];
const STANDARD_MODULES = new Set(standardModulesText.split(/\s+/));
const TOOL_MODULES = new Set("pytest _pytest py pluggy iniconfig packaging pygments tests".split(" "));
const KEYWORDS = new Set(
  `False None True and as assert async await break class continue def del elif else except finally for from global if
  import in is lambda nonlocal not or pass raise return try while with yield`.split(/\s+/),
);
/** Files that Python, pip or pytest would obey or load without being asked. */
const CONFIGURATION =
  /(^|\/)(conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|setup\.cfg|pyproject\.toml|pyvenv\.cfg)$|^(src\/)?(site|user)customize\b|^setup\.py$|\.(pth|pyc|pyd|so)$|\.(dist|egg)-info\/|(^|\/)__pycache__\/|^\.venv\/|^\.env$|^planmesh\.(yaml|lock)$/i;
const STRINGS_AND_COMMENTS = /"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|#.*/g;
const DEFINITION =
  /^(?:(?:async +def|def|class|type) +([\p{L}_][\p{L}\p{N}_]*)|([\p{L}_][\p{L}\p{N}_]*) *(?::|=(?!=)))/gmu;

function isModule(path: string): boolean {
  return path.endsWith(".py") && !path.startsWith("tests/") && !isTest(path) && !/^(conftest|setup)\.py$/.test(path);
}

function isTest(path: string): boolean {
  return !path.startsWith("src/") && /(^|\/)(test_[^/]*|[^/]*_test)\.py$/.test(path);
}

function moduleNameOf(path: string): string {
  return path
    .replace(/^src\//, "")
    .replace(/(\/__init__)?\.py$/, "")
    .replaceAll("/", ".");
}

function checkModulePath(path: string): string[] {
  if (!isModule(path)) return [`${path} must be a .py file that is no test, such as src/shop/cart.py.`];
  const parts = moduleNameOf(path).split(".");
  const [top = ""] = parts;
  if (/\..*\./.test(path) || parts.some((part) => !/^[A-Za-z_]\w*$/.test(part) || KEYWORDS.has(part))) {
    return [`${path} can't be imported. Name folders and modules with letters, digits and _, and no Python keyword.`];
  }
  if (top.startsWith("__")) return [`${path} must be inside a package, such as src/shop/.`];
  if (STANDARD_MODULES.has(top) || TOOL_MODULES.has(top)) {
    return [`${path} would hide the module "${top}" of Python or pytest. Choose another name, such as "${top}_app".`];
  }
  return [];
}

function checkPaths({ files, tests: testPath, owner }: Component): string[] {
  const problems = files.flatMap((path, index) => {
    if (PROJECT_FILES.some((file) => file.toLowerCase() === path.toLowerCase()) || CONFIGURATION.test(path)) {
      return [`${path} belongs to the project or configures its tools, so no component may own it.`];
    }
    if (index === 0 || (path.endsWith(".py") && owner !== "user")) return checkModulePath(path);
    return path.startsWith("tests/") && owner !== "user" ? [`${path} is under tests/, where code owns no file.`] : [];
  });
  if (testPath !== undefined && !(isTest(testPath) && /^[\w/-]+\.py$/.test(testPath))) {
    problems.push(`${testPath} must be a test file outside src/, such as tests/test_cart.py.`);
  }
  return problems;
}

function checkEntry(entry: string, rootModule: string): string[] {
  const name = moduleNameOf(rootModule);
  if (rootModule.endsWith("/__init__.py")) {
    return [`${rootModule} can't be started. Give the root a module such as cli.py or __main__.py.`];
  }
  const short = name.replace(/\.__main__$/, "");
  const started = /^python3? +-m +([\w.]+)(?: +[\w./=:<>[\]-]+)*$/.exec(entry.trim())?.[1];
  const script = /^python3? +(?:\.\/)?(\w+\.py)(?: +[\w./=:<>[\]-]+)*$/.exec(entry.trim())?.[1];
  return started === name || started === short || script === rootModule
    ? []
    : [`The entry must start the root's module: "python -m ${short}".`];
}

function checkPackage(spec: string): string[] {
  const name = nameOf(spec);
  if (name !== undefined && STANDARD_MODULES.has(name))
    return [`"${name}" is part of Python. Leave it out of the packages.`];
  return checkRequirement(spec);
}

function supportFiles(paths: readonly string[]): string[] {
  const needed = new Set<string>();
  for (const path of paths.filter((one) => isModule(one) && (one.startsWith("src/") || /^[\w/]+\.py$/.test(one)))) {
    const folders = path.split("/").slice(0, -1);
    for (let depth = folders[0] === "src" ? 2 : 1; depth <= folders.length; depth++)
      needed.add(`${folders.slice(0, depth).join("/")}/__init__.py`);
  }
  for (const path of paths) needed.delete(path);
  return [...needed].sort();
}

function definedNames(path: string, text: string): string[] {
  if (!path.endsWith(".py")) return [];
  const matches = text.replaceAll(STRINGS_AND_COMMENTS, "").matchAll(DEFINITION);
  return [...new Set([...matches].map((match) => match[1] ?? match[2] ?? ""))].filter((name) => !KEYWORDS.has(name));
}

export const pythonProfile: TargetProfile = {
  name: "python",
  guides: { planning, code, tests },
  browser: { package: "playwright", guide: browser.trim() },
  projectFiles: PROJECT_FILES,
  sourceFolders: ["src", "tests"],
  checkPaths,
  checkEntry,
  checkPackage,
  importHint: (_from, to) => `from ${moduleNameOf(to)} import …`,
  supportFiles,
  isModule,
  isTest,
  testsFor: (module) => module.replace(/^(.*\/)?/, "tests/test_"),
  definedNames,
  installed: { folder: ".venv", enter: [". .venv/bin/activate"] },
  commands: ({ entry }) => ({
    install: ["python3 -m venv .venv", ". .venv/bin/activate", `pip install -r ${LOCK} -e .`],
    ...(entry === undefined ? {} : { run: entry }),
    test: "python -m pytest",
  }),
};
