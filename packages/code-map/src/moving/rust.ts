import { posix } from "node:path";
import type { SplitPart } from "@planmesh/contracts";
import { folderOf } from "../code-map.ts";
import { child, descendants, membersOf, type Syntax } from "../syntax.ts";
import {
  type Chunk,
  chunksOf,
  type Edit,
  edited,
  insertion,
  joined,
  leadOf,
  licenceIn,
  linesOf,
  paragraphs,
  plainLine,
  replacement,
  trimmed,
} from "./chunks.ts";
import { wrapped } from "./imports.ts";
import { type OpenModule, type Source, type Split, type Unit, unionOf, wordsOf } from "./module.ts";
import { checkFiles, declaredBy, homesOf, unitsIn } from "./placement.ts";
import { takenByUsers, usesOf, wordsIn } from "./rust-names.ts";

// A part is a child of the module. It sees all that the module does, and the module imports what was there before.

interface Item extends Unit {
  chunk: Chunk;
  node: Syntax;
  /** Its `#[cfg(…)]` lines. */
  conditions: string;
}

const DECLARATION = /^(function|struct|enum|union|type|trait|const|static)_item$/;
const visibilityOf = (node: Syntax): Syntax | undefined =>
  node.children.find(({ type }) => type === "visibility_modifier");
const baseName = (type: Syntax | undefined): string =>
  /(\w+)(<.*)?$/s.exec(type?.text.replace(/<.*/s, "") ?? "")?.[1] ?? "";

function pinOf(chunk: Chunk): string | undefined {
  if (/^#\[(\w+::)*test\b/m.test(leadOf(chunk))) return "is a test";
  if (child(chunk.nodes[0], "name")?.text === "main") return "is the entry";
  return chunk.nodes.length > 1 ? "shares its line" : undefined;
}

function itemsOf(chunks: readonly Chunk[]): Item[] {
  const nameOf = (node: Syntax): string[] => (DECLARATION.test(node.type) ? [child(node, "name")?.text ?? ""] : []);
  const declared = chunks.flatMap(({ nodes }) => nameOf(nodes[0]));
  return chunks.map((chunk) => {
    const [node] = chunk.nodes;
    const implemented = node.type === "impl_item" ? [child(node, "type"), child(node, "trait")].map(baseName) : [];
    const owner = implemented.find((name) => declared.includes(name)) ?? implemented[0];
    const conditions = (leadOf(chunk).match(/^#\[cfg\([\s\S]*?\)\]\n/gm) ?? []).join("");
    return {
      ...{ chunk, node, conditions, lines: linesOf(chunk), uses: usesOf(chunk), isPublic: Boolean(visibilityOf(node)) },
      names: owner ? [owner] : nameOf(node).filter((name) => name !== "_"),
      pinned: pinOf(chunk),
    };
  });
}

/** The item and its fields or methods, where they may have a visibility, each with the name that others know it by. */
function visibles({ node, names: [name = ""] }: Item): [node: Syntax, name: string][] {
  const body = child(node, "body");
  if (node.type === "impl_item" && child(node, "trait")) return [];
  const members = /^(impl|struct|union)_item$/.test(node.type) ? membersOf(body) : [];
  const inner = members.flatMap((member, index): [Syntax, string][] => {
    if (member.field !== "type") return child(member, "name") ? [[member, child(member, "name")?.text ?? ""]] : [];
    return members[index - 1]?.type === "visibility_modifier" ? [] : [[member, name]];
  });
  return node.type === "impl_item" ? inner : [[node, name], ...inner];
}

type IsNeeded = (name: string, isMember?: boolean) => boolean;

/** One level down, `super` is one more level up, and what was private must be opened to those that use it. */
function movedText(item: Item, isNeeded: IsNeeded): string {
  const nodes = descendants(item.node, ({ type }) => type !== "mod_item");
  const isFirst = ({ start }: Syntax): boolean => !item.node.text.slice(0, start - item.node.start).endsWith("::");
  const restricted = nodes.filter(({ type, text }) => type === "visibility_modifier" && text === "pub(super)");
  const inRestricted = (node: Syntax): boolean =>
    restricted.some(({ start, end }) => start <= node.start && node.end <= end);
  const edits: Edit[] = [
    ...restricted.map((node) => replacement(node, "pub(in super::super)")),
    ...nodes
      .filter((it) => it.type === "super" && isFirst(it) && !inRestricted(it))
      .map((it) => insertion(it.start, "super::")),
    ...visibles(item).flatMap(([node, name]) =>
      !visibilityOf(node) && isNeeded(name, node !== item.node) ? insertion(node.start, "pub(super) ") : [],
    ),
  ];
  return edited(item.chunk, edits.reverse());
}

interface Outside {
  /** The names that are used outside a part: by any code, and by that which is compiled without tests. */
  all: Set<string>;
  code: Set<string>;
}

function useLines(name: string, own: readonly Item[], outside: Outside, isNeeded: IsNeeded): string {
  const groups = new Map<string, Set<string>>();
  for (const {
    node,
    names: [declared = ""],
    conditions,
  } of own.filter((it) => DECLARATION.test(it.node.type))) {
    const visibility = visibilityOf(node)?.text;
    const isTrait = node.type === "trait_item" && isNeeded(declared);
    if (visibility !== "pub" && !outside.all.has(declared) && !isTrait) continue;
    const forTests = visibility !== "pub" && !outside.code.has(declared) && !isTrait && !conditions;
    const opening = `${forTests ? "#[cfg(test)]\n" : conditions}${visibility ? `${visibility} ` : ""}use self::${name}::`;
    groups.set(opening, new Set([...(groups.get(opening) ?? []), declared]));
  }
  const lines = [...groups].map(([opening, set]) => {
    const names = [...set].sort();
    return names.length === 1
      ? `${opening}${names[0]};\n`
      : wrapped(`${opening}{${names.join(", ")}};`, `${opening}{`, names, "};", "    ");
  });
  return lines.join("");
}

/** A private type is also needed wherever something that is needed shows it, and a trait wherever its methods are. */
function neededOf(own: readonly Item[], used: ReadonlySet<string>, words: ReadonlySet<string>): Set<string> {
  const declared = declaredBy(own);
  const needed = unionOf([used, [...words].filter((word) => !declared.includes(word))]);
  for (let size = -1; size < needed.size; ) {
    size = needed.size;
    for (const item of own) {
      const methods = item.node.type === "trait_item" ? membersOf(child(item.node, "body")) : [];
      if (methods.some((method) => words.has(child(method, "name")?.text ?? ""))) needed.add(item.names[0] ?? "");
      for (const [node] of visibles(item).filter(([it, name]) => needed.has(name) || visibilityOf(it))) {
        const shown = /^(function|struct)_item$/.test(node.type)
          ? node.children.filter(({ field }) => field !== "body")
          : [node];
        const types = shown.flatMap((it) => descendants(it)).filter(({ type }) => type === "type_identifier");
        for (const { text } of types) needed.add(text);
      }
    }
  }
  return needed;
}

export function openRust(source: Source, root: Syntax): OpenModule {
  const { path, text, users } = source;
  const { head, chunks, tail } = chunksOf(root, text);
  const items = itemsOf(chunks);
  const isRoot = /(^|\/)(mod|lib|main)\.rs$/.test(path);
  const folder = isRoot ? folderOf(path) : path.slice(0, -3);
  const pattern = posix.join(folder, "NAME.rs");
  const [taken, ofUsers] = [takenByUsers(source), unionOf([...users.values()].map(wordsOf))];
  const opening = items.filter(
    ({ node }) => /^(use_declaration|mod_item|extern_crate_declaration)$/.test(node.type) && !child(node, "body"),
  );
  const imported = opening.flatMap(({ node }) => node.text.match(/\w+(?=\s*[,;}])|\w+(?=::\{\s*self\b)/g) ?? []);
  // A trait is needed for its methods, where its name is never written.
  const mayNeedTraits =
    items.some(({ node }) => node.type === "trait_item") ||
    imported.some(
      (name) => /^([A-Z]|_$)/.test(name) && !items.some((it) => !opening.includes(it) && it.uses.has(name)),
    );
  const hasGlob = items.some(({ node }) => node.type === "use_declaration" && node.text.includes("*"));

  function split(parts: readonly SplitPart[]): Split {
    checkFiles(
      source,
      parts,
      [pattern, posix.join(folderOf(path), "NAME.rs")],
      new RegExp(`^(?!(lib|main|mod|type|match|impl|${imported.join("|")})$)[a-z][a-z0-9_]*$`),
    );
    const homes = homesOf(path, items, parts);
    const files = new Map<string, string>();
    const links = parts
      .toSorted((a, b) => (a.file < b.file ? -1 : 1))
      .map((part) => {
        const [own, others] = [unitsIn(items, homes, part), items.filter((it) => homes.get(it) !== part)];
        const usedBy = (some: Item[]): Set<string> => unionOf([taken, ...some.map(({ uses }) => uses)]);
        const outside = { all: usedBy(others), code: usedBy(others.filter((it) => !/\btest\b/.test(it.conditions))) };
        const words = unionOf([ofUsers, ...others.map(({ chunk }) => wordsIn(chunk))]);
        const needed = neededOf(own, outside.all, words);
        const isNeeded: IsNeeded = (name, isMember) => needed.has(name) || Boolean(isMember && words.has(name));
        const around = unionOf([imported, declaredBy(others.filter(({ node }) => DECLARATION.test(node.type)))]);
        const takesAny = hasGlob || own.some(({ uses }) => [...uses].some((name) => around.has(name))) || mayNeedTraits;
        const code = joined(items, (it) => homes.get(it) === part && movedText(it, isNeeded));
        files.set(
          part.file,
          paragraphs(licenceIn(head), `//! ${plainLine(part.purpose)}\n`, takesAny ? "use super::*;\n" : "", code),
        );
        const name = posix.basename(part.file, ".rs");
        const place = folderOf(part.file) === folder ? "" : `#[path = "${name}.rs"]\n`;
        return { declaration: `${place}mod ${name};\n`, uses: useLines(name, own, outside, isNeeded) };
      });
    // A macro is known only below its definition, so the parts are declared after the last.
    const first = items.findIndex(
      ({ node }) =>
        !/^(use_declaration|inner_attribute_item|extern_crate_declaration)$/.test(node.type) &&
        !/^(pub\S* )?mod \w+;/.test(node.text),
    );
    const at = Math.max(first, items.findLastIndex(({ node }) => node.type === "macro_definition") + 1);
    const rest = (some: Item[]): string => joined(some, (it) => !homes.has(it) && it.chunk.text);
    const added = [links.map((it) => it.declaration).join(""), links.map((it) => it.uses).join("")];
    files.set(path, paragraphs(trimmed(head + rest(items.slice(0, at))), ...added, rest(items.slice(at)) + tail));
    return { files, parts: parts.map((part) => ({ ...part, moves: declaredBy(unitsIn(items, homes, part)) })) };
  }
  return { units: items, pattern, mayUseRest: true, split };
}
