import { posix } from "node:path";
import type { Files } from "@planmesh/sandbox";
import { parse } from "smol-toml";

export type Table = Record<string, unknown>;

export const decode = (bytes: Uint8Array | undefined): string => new TextDecoder().decode(bytes);
export const textOf = (files: Files, path: string): string => decode(files.get(path));
export const pathsOf = (files: Files, pattern: RegExp): string[] =>
  [...files.keys()].filter((path) => pattern.test(path)).sort();

/** A path's folder, which is empty at the root. */
export const folderOf = (path: string): string => posix.dirname(path).replace(/^\.$/, "");

/** One word of a shell command. */
export const quote = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
export const words = (list: readonly string[]): string => list.map(quote).join(" ");

export function tableOf(value: unknown): Table {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Table) : {};
}

export function at(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((table, key) => (Object.hasOwn(tableOf(table), key) ? tableOf(table)[key] : undefined), value);
}

export function stringsOf(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === "string");
}

export function pick(table: unknown, wanted: (key: string) => boolean): Table {
  return Object.fromEntries(Object.entries(tableOf(table)).filter(([key]) => wanted(key)));
}

/** Undefined for a malformed manifest: its own package manager says what is wrong with it, in the install. */
export function parsed(text: string, read: (text: string) => unknown): Table | undefined {
  try {
    return tableOf(read(text));
  } catch {
    return undefined;
  }
}

export const tomlOf = (files: Files, path: string): Table => parsed(textOf(files, path), parse) ?? {};
export const jsonOf = (files: Files, path: string): Table => parsed(textOf(files, path), JSON.parse) ?? {};

/** The objects among a text's lines. */
export function jsonLines(text: string): Table[] {
  return text
    .split("\n")
    .map((line) => (line.startsWith("{") ? parsed(line, JSON.parse) : undefined))
    .filter((line) => line !== undefined);
}

/** Gives `table` the value that `old` has at `keys`, or none. Returns whether that changed anything. */
export function restore(table: Table, old: Table, ...keys: string[]): boolean {
  const value = at(old, ...keys);
  if (JSON.stringify(at(table, ...keys)) === JSON.stringify(value)) return false;
  let parent = table;
  for (const key of keys.slice(0, -1)) parent = parent[key] = tableOf(parent[key]);
  const last = keys.at(-1) ?? "";
  if (value === undefined) delete parent[last];
  else parent[last] = value;
  return true;
}
