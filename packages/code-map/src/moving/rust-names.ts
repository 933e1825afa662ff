import { posix } from "node:path";
import { child, descendants, isComment, type Syntax } from "../syntax.ts";
import { type Chunk, leadOf } from "./chunks.ts";
import { type Source, unionOf, wordsOf } from "./module.ts";

const SCOPE = /^(block|function_item|closure_expression|match_arm|(for|if|while)_expression)$/;
const FORMATTED = /(?<=\{)\w+|\w+(?=\$)/g;

const attributeWords = (chunk: Chunk): Set<string> =>
  wordsOf(
    leadOf(chunk)
      .match(/^#\[.*/gm)
      ?.join(" ") ?? "",
  );

/** Every word of its code, fields and methods among them. */
export function wordsIn(chunk: Chunk): Set<string> {
  const nodes = chunk.nodes.flatMap((node) => descendants(node, (it) => !isComment(it)));
  const words = nodes.flatMap(({ type, text }) => (type.endsWith("identifier") ? text : []));
  return unionOf([words, attributeWords(chunk)]);
}

/** A pattern binds its names in lower case. The others are constants, types and variants. */
function boundBy(pattern: Syntax): string[] {
  const nodes = descendants(
    pattern,
    ({ type, field }) => !type.startsWith("scoped_") && field !== "condition" && field !== "type",
  );
  return nodes.flatMap(({ type, text }) =>
    /^(shorthand_field_)?identifier$/.test(type) && /^[a-z_]/.test(text) ? text : [],
  );
}

/** A field, a method or a later part of a path, as a macro's arguments show them too. */
const isMember = (node: Syntax, before: Syntax | undefined, earlier: Syntax | undefined): boolean =>
  node.type.endsWith("identifier") &&
  /^(\.|::)$/.test(before?.text ?? "") &&
  !/^(self|super)::$/.test(`${earlier?.text}${before?.text}`);

function visit(node: Syntax, outer: Set<string>, found: Set<string>): void {
  const bound = SCOPE.test(node.type) ? new Set(outer) : outer;
  const names =
    node.type === "string_content" ? node.text.match(FORMATTED) : /^(type_)?identifier$/.test(node.type) && [node.text];
  for (const name of names || []) if (!bound.has(name)) found.add(name);
  const pattern = child(node, "pattern");
  // What `let` and `for` bind does not hold in their value.
  const value = /^(let_|for_)/.test(node.type) ? child(node, "value") : undefined;
  if (value) visit(value, bound, found);
  for (const name of node.type === "closure_parameters" ? boundBy(node) : pattern ? boundBy(pattern) : [])
    bound.add(name);
  for (const [at, inner] of node.children.entries()) {
    const isDeclared = inner.field === "name" && /_item$|^enum_variant$/.test(node.type);
    if (
      inner === value ||
      isDeclared ||
      isComment(inner) ||
      isMember(inner, node.children[at - 1], node.children[at - 2])
    )
      continue;
    visit(inner, bound, found);
  }
}

/** The names that it looks up in its module. */
export function usesOf(chunk: Chunk): Set<string> {
  const found = attributeWords(chunk);
  for (const node of chunk.nodes) visit(node, new Set(), found);
  return found;
}

/** The names that other files take from the module, as far as their paths show. */
export function takenByUsers({ path, users }: Source): Set<string> {
  const name = posix
    .basename(path.replace(/(\/mod)?\.rs$/, ""))
    .replace(/^(lib|main)$/, "crate")
    .replace(/\W/g, "_");
  const taking = new RegExp(String.raw`(?<=\b(${name}|super)::)(\{[^;]*|\w+|\*)`, "g");
  return unionOf(
    [...users.values()].map((text) => {
      const taken = text.match(taking)?.join(" ") ?? "";
      return wordsOf(taken.includes("*") ? text : taken);
    }),
  );
}
