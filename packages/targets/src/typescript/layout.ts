import { posix } from "node:path";

export const MANIFEST = "package.json";
export const LOCK = "package-lock.json";
export const COMPILER_CONFIG = "tsconfig.json";
export const TEST_CONFIG = "vitest.config.mjs";
export const PROJECT_FILES = [MANIFEST, LOCK, COMPILER_CONFIG, TEST_CONFIG, ".npmrc", "README.md", ".gitignore"];

export function isTypeScript(path: string): boolean {
  return /\.[cm]?tsx?$/.test(path);
}

export function isTest(path: string): boolean {
  return /\.(test|spec)\.[cm]?[jt]sx?$/.test(path);
}

export function isModule(path: string): boolean {
  return /\.tsx?$/.test(path) && !/^tests\/|^[^/]+\.config\.ts$|\.d\.ts$/.test(path) && !isTest(path);
}

/** The relative specifier by which `from` imports the module `to`. */
export function specifierFor(from: string, to: string): string {
  const relative = posix.relative(`/${posix.dirname(from)}`, `/${to}`).replace(/\.tsx?$/, ".js");
  return relative.startsWith("../") ? relative : `./${relative}`;
}

const PACKAGE_SPEC = /^((?:@[a-z0-9][\w.-]*\/)?[A-Za-z0-9][\w.-]*)(?:@([\w^~<>=*][\w^~<>=*|.+ -]*))?$/;

/** Splits `name@range`. Undefined for anything else that npm would accept: a URL, a path, an alias, an archive. */
export function parsePackage(spec: string): { name: string; range?: string } | undefined {
  const [, name, range] = (spec.length <= 256 && PACKAGE_SPEC.exec(spec)) || [];
  if (name === undefined || /\.(tgz|tar|tar\.gz)$/i.test(range ?? name)) return undefined;
  return range === undefined ? { name } : { name, range };
}

/** Holds the target's own scripts and their results during a run. It is never part of the project. */
export const RUN_FOLDER = ".planmesh-run";
export const ENTRY_MARK = `${RUN_FOLDER}/entry-started`;
