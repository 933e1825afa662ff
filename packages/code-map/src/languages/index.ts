import { posix } from "node:path";
import { go } from "./go.ts";
import { java } from "./java.ts";
import { javascript } from "./javascript.ts";
import type { Language } from "./language.ts";
import { python } from "./python.ts";
import { rust } from "./rust.ts";

export const LANGUAGES: readonly Language[] = [python, javascript, go, rust, java];

const BY_EXTENSION = new Map<string, { language: Language; grammar: string }>(
  LANGUAGES.flatMap((language) =>
    Object.entries(language.grammars).map(([extension, grammar]) => [`.${extension}`, { language, grammar }] as const),
  ),
);

export const languageOf = (path: string): { language: Language; grammar: string } | undefined =>
  BY_EXTENSION.get(posix.extname(path));
