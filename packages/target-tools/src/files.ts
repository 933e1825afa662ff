import { hashOf } from "@planmesh/contracts/hash";
import type { Files } from "@planmesh/sandbox";

export function bytesOf(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}

/** A file's text without its byte-order mark, or undefined when there is no such file. */
export function textOf(files: Files, path: string): string | undefined {
  const bytes = files.get(path);
  return bytes && new TextDecoder().decode(bytes);
}

/** A short key for a toolchain with these contents. */
export function keyOf(prefix: string, contents: string): string {
  return `${prefix}-${hashOf(contents).slice(0, 24)}`;
}
