import { posix } from "node:path";
import { folderOf } from "../code-map.ts";
import { child, descendants, membersOf, type Syntax } from "../syntax.ts";
import { type Chunk, chunksOf, edited, insertion, linesOf, paragraphs, plainLine } from "./chunks.ts";
import { attach, type Statement } from "./dependencies.ts";
import { type Import, type ImportStatement, wrapped } from "./imports.ts";
import { declarationOf, hoistedIn, namesDeclaredBy, needsOf } from "./javascript-names.ts";
import { type Source, Unmovable } from "./module.ts";
import { declaredBy } from "./placement.ts";
import type { Link, Script } from "./script.ts";

const STATELESS = /^(Symbol|Object\.freeze|new RegExp|new (Set|Map)(<.*>)?(?=\(\[))\(/;

function itemsOf(clause: Syntax | undefined): ImportStatement["items"] {
  return membersOf(clause).flatMap((node) => {
    if (node.type === "named_imports") return itemsOf(node);
    const name = child(node, "alias") ?? child(node, "value") ?? membersOf(node)[0] ?? node;
    return { name: name.text, node };
  });
}

function importOf(chunk: Chunk): Import | undefined {
  const [node, ...more] = chunk.nodes;
  const [first, second] = membersOf(node);
  if (more.length > 0) return undefined;
  if (node.type === "import_statement") {
    const from = (child(node, "source") ?? child(first, "source"))?.text.slice(1, -1) ?? "";
    const items = first?.type === "import_clause" ? itemsOf(first) : itemsOf(first).slice(0, 1);
    return { chunk, statements: [{ node, from, items: first?.type === "string" ? [] : items }] };
  }
  const from = /^require\(["']([^"']+)["']\)[\w$.]*$/.exec(child(first, "value")?.text ?? "")?.[1];
  const name = child(first, "name");
  if (!from || !name || second || !/^(const|var)\b/.test(node.text)) return undefined;
  if (name.type === "identifier") return { chunk, statements: [{ node, from, items: [{ name: name.text, node }] }] };
  const isFlat = name.type === "object_pattern" && /^\{[\s\w$,:]*\}$/.test(name.text);
  return isFlat ? { chunk, statements: [{ node, from, items: itemsOf(name) }] } : undefined;
}

function kindOf(node: Syntax, names: readonly string[]): Statement["kind"] {
  if (/function/.test(node.type)) return "function";
  if (/class_declaration$/.test(node.type)) return "class";
  return /^(interface|type_alias)_/.test(node.type) ? "type" : names.length > 0 ? "variable" : "other";
}

function pinOf(node: Syntax, uses: ReadonlySet<string>): string | undefined {
  if (/^export\s+default\b/.test(node.text)) return "is the default export";
  if (/^(if\b|for\b|try\b|\{|declare\b)/.test(node.text)) return "is no plain declaration";
  const isOwn = /import\.meta(?!\.(dirname|env|resolve))/.test(node.text.replace(/,\s*import\.meta\.url\)/g, ""));
  return isOwn || ["module", "exports", "__filename"].some((name) => uses.has(name))
    ? "refers to the module that it is in"
    : undefined;
}

function statementOf(chunk: Chunk): Statement {
  const [node] = chunk.nodes;
  const declaration = declarationOf(node);
  const names = [...new Set(chunk.nodes.flatMap((it) => [...namesDeclaredBy(it), ...hoistedIn(it)]))];
  const needs = needsOf(chunk.nodes);
  for (const name of names) needs.loads.delete(name);
  const value = child(membersOf(declaration)[0], "value");
  const isMade = /^(call|new)_expression$/.test(value?.type ?? "") && !STATELESS.test(value?.text ?? "");
  return {
    ...{ chunk, names, ...needs, kind: kindOf(declaration, names), lines: linesOf(chunk) },
    isPublic: node.type === "export_statement",
    pinned: chunk.nodes.length > 1 ? "shares its line with another statement" : pinOf(node, needs.uses),
    holdsState: isMade || /^(\[\]|\{\})$/.test(value?.text ?? ""),
  };
}

/** How a relative import of this module's kind ends: as the module's own do, or else as its users' do. */
function endingOf({ path, text, users }: Source): string {
  const extension = posix.extname(path);
  const specifiers = [text, ...users.values()].flatMap((it) => it.match(/(?<=(from |require\()["'])\.[^"']*/g) ?? []);
  const first = specifiers.find((it) => !/\.(json|s?css|svg)$/.test(it)) ?? ".js";
  if (/\.[cm]?tsx?$/.test(first)) return extension;
  return /\.[cm]?jsx?$/.test(first) || /^\.[cm]/.test(extension) ? extension.replace(/tsx?$/, "js") : "";
}

export function readJavaScript(source: Source, root: Syntax): Script {
  const { path, text } = source;
  const isModule = root.children.some(({ type }) => type === "import_statement" || type === "export_statement");
  if (!isModule && (/\.[cm]?tsx?$/.test(path) || !/\b(require\(|exports\b)/.test(text)))
    throw new Unmovable([`${path} is a script with no imports or exports, so it could not import a part.`]);
  const cut = chunksOf(root, text);
  const imports = cut.chunks.flatMap((chunk) => importOf(chunk) ?? []);
  const directives = cut.chunks.filter(({ nodes }) => /^["']use \w+["'];?$/.test(nodes[0].text));
  const statements = cut.chunks
    .filter((it) => !directives.includes(it) && !imports.some(({ chunk }) => chunk === it))
    .map(statementOf);
  attach(statements);
  const exported = declaredBy(statements.filter(({ isPublic }) => isPublic));
  const values = declaredBy(statements.filter(({ kind }) => kind !== "type"));
  const nodes = descendants(root);
  const quote = nodes.find(({ type }) => type === "string")?.text[0] ?? '"';
  const end = nodes.some(
    ({ type, text: it }) => /^(return_statement|lexical_declaration)$/.test(type) && !it.endsWith(";"),
  )
    ? ""
    : ";";
  const [indent, ending] = [/\{\n([ \t]+)/.exec(text)?.[1] ?? "  ", endingOf(source)];
  const specifierOf = (file: string): string => `./${posix.parse(file).name}${ending}`;

  function listed(opening: string, names: readonly string[], closing: string): string {
    const onlyTypes = names.every((name) => !values.includes(name));
    const sorted = names.toSorted((a, b) => (a.toLowerCase() < b.toLowerCase() ? -1 : 1));
    const items = sorted.map((name) => (onlyTypes || values.includes(name) ? name : `type ${name}`));
    const [open, close] = [`${opening}${onlyTypes ? " type" : ""} {`, `}${closing}${end}`];
    return names.length > 0 ? wrapped(`${open} ${items.join(", ")} ${close}`, open, items, close, indent) : "";
  }

  function link({ part, used, passedOn }: Link): string {
    const from = quote + specifierOf(part.file) + quote;
    if (!isModule) return listed("const", used, ` = require(${from})`) || `require(${from})${end}\n`;
    return (
      listed("import", used, ` from ${from}`) + listed("export", passedOn, ` from ${from}`) || `import ${from}${end}\n`
    );
  }

  const hasJsx = nodes.some(({ type }) => type.startsWith("jsx_"));
  return {
    ...{ ...cut, source, imports, statements, specifierOf, link },
    pattern: posix.join(folderOf(path), `NAME${posix.extname(path)}`),
    fileName: /^\w[\w-]*$/,
    importsAreLive: isModule,
    wideGap: "\n",
    isOffered: (name) => exported.includes(name),
    needs: (name, used) => used.has(name) || (hasJsx && name === "React"),
    isOwnImport: (from) => from.startsWith("."),
    moved: ({ chunk, kind, isPublic }, shared) =>
      isModule && shared && !isPublic && kind !== "other"
        ? edited(chunk, [insertion(chunk.nodes[0].start, "export ")])
        : chunk.text,
    file: ({ purpose }, code, shared) =>
      paragraphs(
        `// ${plainLine(purpose)}\n`,
        directives.map(({ nodes: [node] }) => `${node.text}\n`).join(""),
        code,
        isModule ? "" : listed("module.exports =", shared, ""),
      ),
  };
}
