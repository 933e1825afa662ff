import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { read } from "./cli.ts";

export const ROOT = resolve(import.meta.dirname, "../..");
export const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];

/** The fenced blocks of a page whose opening line says `language`. */
export function blocks(page: string, language: string) {
  return [...read(ROOT, page).matchAll(/^```(.*)\n([\s\S]*?)^```/gm)]
    .filter(([, info]) => info === language)
    .map(([, , body]) => body);
}
