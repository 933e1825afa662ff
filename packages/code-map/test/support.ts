import { createHash } from "node:crypto";
import { readCodeMap } from "../src/index.ts";

/** A repository in memory, which notes the paths that are read. */
export function repository(files) {
  const asked = [];
  const manifest = Object.fromEntries(
    Object.entries(files).map(([path, text]) => [path, createHash("sha256").update(text).digest("hex")]),
  );
  const read = async (paths) => {
    asked.push(...paths);
    return new Map(paths.map((path) => [path, Buffer.from(files[path])]));
  };
  return { manifest, read, asked };
}

export const mapOf = (files) => readCodeMap(repository(files));
