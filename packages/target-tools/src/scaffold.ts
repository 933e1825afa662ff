import type { Files } from "@planmesh/sandbox";
import { bytesOf } from "./files.ts";

const ALWAYS_IGNORED = [".planmesh/", ".env", ".env.local", ".DS_Store"];

/** A `.gitignore`, where the project has none. `ignored` holds the language's own patterns. */
export function scaffoldIgnoreFile(files: Files, ignored: readonly string[]): Map<string, Uint8Array> {
  const text = `${[...ignored, ...ALWAYS_IGNORED].join("\n")}\n`;
  return new Map(files.has(".gitignore") ? [] : [[".gitignore", bytesOf(text)]]);
}
