import { isComment, type Syntax } from "../syntax.ts";
import { withoutInlineTests } from "./complexity.ts";

export const DUPLICATE_TOKENS = 50;
/** A run of fewer different tokens is a table of numbers or the like, and was not pasted. */
const LEAST_VARIETY = 10;
const IMPORT = /^(import_|future_import|use_declaration|package_clause)/;
const LITERAL = /^(string|template_string|regex|\w*(string|char|rune)_literal)$/;

/** A file's tokens as two lists of one length, which take far less memory than objects. */
export interface Tokens {
  hashes: Uint32Array;
  lines: Uint32Array;
}

export interface Place {
  path: string;
  line: number;
  lastLine: number;
}

/** The same tokens in two places, the earlier first. */
export interface Duplicate {
  tokens: number;
  places: [Place, Place];
}

function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash;
}

/** Without comments, imports, inline tests, and the long lists of parameters that overloads must repeat. A literal is one token. */
export function tokensOf(root: Syntax): Tokens {
  const found: Syntax[] = [];
  const visit = (node: Syntax): void => {
    const isLongSignature = node.field === "parameters" && node.lastLine > node.line;
    if (isComment(node) || IMPORT.test(node.type) || isLongSignature) return;
    if (node.children.length === 0 || LITERAL.test(node.type)) found.push(node);
    else withoutInlineTests(node.children).forEach(visit);
  };
  visit(root);
  return {
    hashes: Uint32Array.from(found, ({ text }) => hashOf(text)),
    lines: Uint32Array.from(found, ({ line }) => line),
  };
}

interface Position {
  path: string;
  tokens: Tokens;
  at: number;
}

function windowKey({ hashes }: Tokens, at: number): number {
  let key = 0;
  for (let offset = 0; offset < DUPLICATE_TOKENS; offset++) key = (Math.imul(key, 31) + (hashes[at + offset] ?? 0)) | 0;
  return key;
}

/** How far two positions agree, without overlapping. */
function sharedLength(first: Position, second: Position): number {
  const most = Math.min(
    second.tokens.hashes.length - second.at,
    first.path === second.path ? second.at - first.at : 1e9,
  );
  let length = 0;
  while (length < most && first.tokens.hashes[first.at + length] === second.tokens.hashes[second.at + length]) length++;
  return length;
}

function placeOf({ path, tokens: { lines }, at }: Position, length: number): Place {
  return { path, line: lines[at] ?? 0, lastLine: lines[at + length - 1] ?? 0 };
}

/** Each later copy is paired with the first. The longest come first. */
export function duplicatesIn(files: ReadonlyMap<string, Tokens>): Duplicate[] {
  const seen = new Map<number, Position>();
  const found: Duplicate[] = [];
  for (const [path, tokens] of files) {
    for (let at = 0; at + DUPLICATE_TOKENS <= tokens.hashes.length; at++) {
      const [key, here] = [windowKey(tokens, at), { path, tokens, at }];
      const first = seen.get(key);
      if (!first) seen.set(key, here);
      const length = first ? sharedLength(first, here) : 0;
      if (!first || length < DUPLICATE_TOKENS) continue;
      if (new Set(tokens.hashes.subarray(at, at + length)).size >= LEAST_VARIETY)
        found.push({ tokens: length, places: [placeOf(first, length), placeOf(here, length)] });
      at += length - 1;
    }
  }
  return found.sort((a, b) => b.tokens - a.tokens);
}
