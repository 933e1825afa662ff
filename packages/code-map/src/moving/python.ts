import { posix } from "node:path";
import { folderOf, nameOf } from "../code-map.ts";
import { child, membersOf, type Syntax } from "../syntax.ts";
import { type Chunk, chunksOf, linesOf, plainLine } from "./chunks.ts";
import { attach, type Statement } from "./dependencies.ts";
import { type Import, type ImportStatement, wrapped } from "./imports.ts";
import { type Source, unionOf, wordsOf } from "./module.ts";
import { declaredBy } from "./placement.ts";
import { importedName, namesBoundIn, needsOf } from "./python-names.ts";
import type { Link, Script } from "./script.ts";

/** Stands for the names of an import that every file needs: from `__future__`, or with a star. */
const ALWAYS = "*";
const LOGGER = /(?<=getLogger\()__name__(?=\))/g;
const STATELESS =
  /^[\w.]*\b(compile|getLogger|frozenset|tuple|object|TypeVar|ParamSpec|NewType|namedtuple|Decimal|Path)\(/;

function importStatement(node: Syntax): ImportStatement | undefined {
  if (!/^(future_)?import_(from_)?statement$/.test(node.type)) return undefined;
  const names = node.children.filter(({ field }) => field === "name");
  const isFuture = node.type.startsWith("future");
  const from = isFuture ? "__future__" : (child(node, "module_name") ?? names[0])?.text;
  const items = names.map((item) => ({ name: importedName(item), node: item }));
  return { node, from: from ?? "", items: isFuture || items.length === 0 ? [{ name: ALWAYS, node }] : items };
}

function importOf(chunk: Chunk): Import | undefined {
  const [node, ...more] = chunk.nodes;
  const isGuard = /^if [\w.]*TYPE_CHECKING:/.test(node.text) && !child(node, "alternative");
  const statements = (isGuard ? membersOf(child(node, "consequence")) : [node]).map(importStatement);
  return more.length === 0 && statements.every((it) => it !== undefined) ? { chunk, statements } : undefined;
}

function kindOf(node: Syntax, names: readonly string[]): Statement["kind"] {
  const { type } = child(node, "definition") ?? node;
  return type === "function_definition"
    ? "function"
    : type === "class_definition"
      ? "class"
      : names.length > 0
        ? "variable"
        : "other";
}

function pinOf({ nodes }: Chunk, names: readonly string[], uses: ReadonlySet<string>): string | undefined {
  if (names.some((name) => /^__\w+__$/.test(name))) return "belongs to the module itself";
  if (uses.has("globals")) return "uses globals()";
  const asksName = uses.has("__name__") && nodes.some(({ text }) => /(?<!\.)__name__/.test(text.replace(LOGGER, "")));
  return asksName || uses.has("__doc__") ? "uses the module's own name or docstring" : undefined;
}

function statementOf(chunk: Chunk): Statement {
  const [node] = chunk.nodes;
  const isMain = /^if __name__\b/.test(node.text);
  const names = isMain ? [] : [...new Set(chunk.nodes.flatMap(namesBoundIn))];
  const needs = needsOf(chunk.nodes);
  const value = child(membersOf(node)[0], "right");
  const isMade = value?.type === "call" && !STATELESS.test(value.text);
  return {
    ...{ chunk, names, ...needs, kind: kindOf(node, names), lines: linesOf(chunk) },
    isPublic: names.some((name) => !name.startsWith("_")),
    pinned: pinOf(chunk, names, needs.uses),
    holdsState: isMade || /^(\[\]|\{\})$/.test(value?.text ?? "") || node.text.includes("__init_subclass__"),
  };
}

/** The package of a folder as its users spell it, or nothing where it has no `__init__.py`. */
function packageOf(folder: string, paths: ReadonlySet<string>): string[] {
  return folder && paths.has(`${folder}/__init__.py`) ? [...packageOf(folderOf(folder), paths), nameOf(folder)] : [];
}

/** The names that other files take from the module, as far as their text shows. */
function takenByUsers({ path, users }: Source): Set<string> {
  const stem = nameOf(path.replace(/(\/__init__)?\.py$/, "")).replace(/\W/g, "_");
  return unionOf(
    [...users.values()].map((text) => {
      const alias = new RegExp(String.raw`\b${stem} as (\w+)`).exec(text)?.[1] ?? stem;
      const taking = String.raw`(?<=\b${stem} import )(\([^)]*|.*)|(?<=\b(${stem}|${alias})(\.|, *["']))\w+`;
      return wordsOf(text.match(new RegExp(taking, "g"))?.join(" ") ?? "");
    }),
  );
}

/** What goes before a part's name in an import, in the module's own manner. */
function prefixOf({ path, paths, users }: Source, imports: readonly Import[]): string {
  const folder = folderOf(path);
  const own = packageOf(folder, paths);
  const isRelative = imports.some(({ statements }) => statements.some(({ from }) => from.startsWith(".")));
  if (isRelative || nameOf(path) === "__init__.py") return ".";
  if (own.length > 0) return `${own.join(".")}.`;
  const asPackage = new RegExp(String.raw`^\s*(from|import) (\.|[\w.]*\b${nameOf(folder).replace(/\W/g, "_")}\b)`, "m");
  return folder && [...users.values()].some((text) => asPackage.test(text)) ? "." : "";
}

export function readPython(source: Source, root: Syntax): Script {
  const { path, text, paths, settings = "" } = source;
  const cut = chunksOf(root, text);
  const imports = cut.chunks.flatMap((chunk) => importOf(chunk) ?? []);
  const isDocstring = (chunk: Chunk): boolean =>
    chunk === cut.chunks[0] && membersOf(chunk.nodes[0])[0]?.type === "string";
  const statements = cut.chunks
    .filter((it) => !isDocstring(it) && !imports.some(({ chunk }) => chunk === it))
    .map(statementOf);
  attach(statements);
  const listing = statements.filter(({ chunk }) => chunk.nodes[0].text.startsWith("__all__"));
  const listed = unionOf(listing.map(({ chunk }) => wordsOf(chunk.text)));
  const [declared, taken, prefix] = [declaredBy(statements), takenByUsers(source), prefixOf(source, imports)];
  const own = packageOf(folderOf(path), paths);
  const specifierOf = (file: string): string => prefix + posix.basename(file, ".py");
  const oneToALine = /force.single.line *= *true/i.test(settings);
  const byType = !/order.by.type *= *false/i.test(settings);
  const rank = (name: string): string =>
    `${!byType || /^(?=.*[A-Z])[^a-z]{2,}$/.test(name) ? 0 : /^[A-Z]/.test(name) ? 1 : 2}${name.toLowerCase()}`;
  const isTyped = own.length > 0 && [...paths].some((it) => `/${it}`.endsWith(`/${own[0]}/py.typed`));

  const usesFlake8 = /^\[flake8\]/m.test(settings);

  // A name that is only passed on looks unused to a linter, and private to a type checker. Ruff takes `as` for both.
  function link({ part, used, passedOn }: Link): string {
    const isMarked = (name: string): boolean => isTyped && passedOn.includes(name) && !listed.has(name);
    const wanted = used.length + passedOn.length > 0 ? [...new Set([...used, ...passedOn])] : part.moves.slice(0, 1);
    wanted.sort((a, b) => (rank(a) < rank(b) ? -1 : 1));
    const open = `from ${specifierOf(part.file)} import`;
    // Tools that sort imports give each `as` a statement of its own.
    const groups = oneToALine || wanted.some(isMarked) ? wanted.map((it) => [it]) : [wanted];
    const lines = groups.map((group) => {
      const looksUnused = (name: string): boolean =>
        !used.includes(name) && !listed.has(name) && (usesFlake8 || !isMarked(name));
      const noqa = group.some(looksUnused) ? "  # noqa: F401" : "";
      const names = group.map((name) => (isMarked(name) ? `${name} as ${name}` : name));
      return wrapped(`${open} ${names.join(", ")}${noqa}`, `${open} (${noqa}`, names, ")", "    ");
    });
    return lines.join("");
  }

  const moduleName = [...own, posix.basename(path, ".py")].join(".").replace(/\.__init__$/, "");
  const hiding = nameOf(path) === "__init__.py" ? declared.filter((name) => /^\w+$/.test(name)) : [];
  return {
    ...{ ...cut, source, imports, statements, specifierOf, link },
    pattern: posix.join(folderOf(path), "NAME.py"),
    fileName: new RegExp(`^(?!(__.*|${hiding.join("|")})$)[A-Za-z_]\\w*$`),
    importsAreLive: false,
    wideGap: "\n\n",
    isOffered: (name) => listed.has(name) || taken.has(name) || (declared.includes(name) && !name.startsWith("_")),
    needs: (name, used) => name === ALWAYS || used.has(name),
    isOwnImport: (from) =>
      from.startsWith(".") || from.split(".")[0] === own[0] || paths.has(posix.join(folderOf(path), `${from}.py`)),
    moved: ({ chunk }) => chunk.text.replace(LOGGER, JSON.stringify(moduleName)),
    file: ({ purpose }, code) =>
      `"""${plainLine(purpose)}"""\n\n${/^(async |def |class |@)/.test(code) ? "\n" : ""}${code}`,
  };
}
