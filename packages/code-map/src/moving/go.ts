import { posix } from "node:path";
import type { SplitPart } from "@planmesh/contracts";
import { folderOf } from "../code-map.ts";
import { child, descendants, membersOf, type Syntax } from "../syntax.ts";
import { type Chunk, chunksOf, joined, licenceIn, linesOf, paragraphs, plainLine } from "./chunks.ts";
import { copied, type Import, namesOf, pruned } from "./imports.ts";
import {
  closureOf,
  type OpenModule,
  refuseIfAny,
  type Source,
  type Split,
  type Unit,
  unionOf,
  wordsOf,
} from "./module.ts";
import { checkFiles, declaredBy, type Homes, homesOf, unitsIn } from "./placement.ts";

// The parts are files of the same package, so they need no imports of one another, and there is no cycle to fear.

interface Declaration extends Unit {
  chunk: Chunk;
  /** The type whose method it is. */
  receiver: string | undefined;
  /** The names before a dot that are no local variables. */
  qualifiers: Set<string>;
  /** It is a variable whose value is made by a call. */
  runs: boolean;
}

const SYSTEM =
  "(?:_(?:linux|darwin|windows|freebsd|netbsd|openbsd|plan9|solaris|aix|android|ios|js|wasip1|wasm|amd64|arm64|arm|386))";
const SCOPE = /^(block|func_literal|(function|method)_declaration|\w+_statement|\w+_case)$/;
const DECLARING =
  /^(short_var_declaration|range_clause|receive_statement|(var|const)_spec|(variadic_)?parameter_declaration)$/;

function boundBy(node: Syntax): string[] {
  if (node.field === "alias") return membersOf(node).map(({ text }) => text);
  if (!DECLARING.test(node.type)) return [];
  const left = node.children.some(({ type }) => type === ":=") ? membersOf(child(node, "left")) : [];
  return [...left, ...node.children.filter(({ field }) => field === "name")].map(({ text }) => text);
}

/** A name holds from the end of its declaration, as in `url, err := url.Parse(text)`. */
function qualifiersIn(node: Syntax, outer: Set<string>, found = new Set<string>()): Set<string> {
  const bound = SCOPE.test(node.type) && !DECLARING.test(node.type) ? new Set(outer) : outer;
  const operand = node.type === "selector_expression" ? child(node, "operand") : undefined;
  if (node.type === "package_identifier") found.add(node.text);
  if (operand?.type === "identifier" && !bound.has(operand.text)) found.add(operand.text);
  for (const inner of node.children) qualifiersIn(inner, node.type === "function_type" ? new Set(bound) : bound, found);
  for (const name of boundBy(node)) outer.add(name);
  return found;
}

function declarationOf(chunk: Chunk): Declaration {
  const [node] = chunk.nodes;
  const all = chunk.nodes.flatMap((it) => descendants(it, ({ type }) => type !== "block"));
  const receiver = descendants(child(node, "receiver") ?? { ...node, children: [] }).find(
    ({ type }) => type === "type_identifier",
  )?.text;
  const names = all
    .filter(({ type }) => /^((type|const|var)_spec|type_alias|(function|method)_declaration)$/.test(type))
    .flatMap(({ children }) => children.filter(({ field, named }) => field === "name" && named))
    .flatMap(({ text }) => (text === "_" ? [] : receiver ? `${receiver}.${text}` : text));
  const qualifiers = unionOf(chunk.nodes.map((it) => qualifiersIn(it, new Set())));
  if (chunk.text.includes("//go:embed")) qualifiers.add("_ embed");
  return {
    ...{ chunk, names, receiver, qualifiers, lines: linesOf(chunk), isPublic: /^\p{Lu}/u.test(names[0] ?? "") },
    uses: wordsOf(node.text),
    runs: node.type === "var_declaration" && all.some(({ type }) => type === "call_expression"),
    pinned: names.includes("init") ? "runs in the order of the files" : undefined,
  };
}

/** An import without a name is known by one of the words of its path. */
function importOf(chunk: Chunk, used: ReadonlySet<string>): Import {
  const [node] = chunk.nodes;
  const items = descendants(node)
    .filter(({ type }) => type === "import_spec")
    .map((spec) => {
      const [path, given] = [child(spec, "path")?.text.slice(1, -1) ?? "", child(spec, "name")?.text];
      const last = posix.basename(path.replace(/[/.]v\d+$/, ""));
      const guesses = [
        last,
        last.replace(/^go-|[-.]go$/g, "").replace(/\W/g, ""),
        ...last.split(/\W/).reverse(),
        posix.basename(path),
      ];
      const name = given === "_" ? `_ ${path}` : (given ?? guesses.find((guess) => used.has(guess)));
      if (!name || name === "." || path === "C")
        refuseIfAny([
          `It can't be told what needs the import ${spec.text}. Give that import a name, or split it by hand.`,
        ]);
      return { name: name as string, node: spec };
    });
  return { chunk, statements: [{ node, from: "", items }] };
}

/** Variables that don't depend on one another are initialised in the order of their files' names. */
function reorderings(path: string, all: readonly Declaration[], homes: Homes<Declaration>): string[] {
  const variables = all.filter(({ chunk }) => chunk.nodes[0].type === "var_declaration");
  const running = all
    .filter(({ runs }) => runs)
    .map((it) => ({ it, file: homes.get(it)?.file ?? path, reached: closureOf(all, [it]) }));
  return running.flatMap((later, index) =>
    running.slice(0, index).flatMap((earlier) => {
      const shared =
        earlier.file > later.file &&
        !later.reached.has(earlier.it) &&
        variables.find((it) => earlier.reached.has(it) && later.reached.has(it));
      return shared
        ? `${later.it.names[0]} would be initialised before ${earlier.it.names[0]}, and both touch ${shared.names[0]}. Keep them in one file.`
        : [];
    }),
  );
}

export function openGo(source: Source, root: Syntax): OpenModule {
  const { path, text } = source;
  const { head, chunks, tail } = chunksOf(root, text);
  const of = (type: RegExp): Chunk[] => chunks.filter(({ nodes }) => type.test(nodes[0].type));
  const units = of(/^(?!import_|package_)/).map(declarationOf);
  const qualifiersOf = (some: readonly Declaration[]): Set<string> => unionOf(some.map(({ qualifiers }) => qualifiers));
  const imports = of(/^import_/).map((chunk) => importOf(chunk, qualifiersOf(units)));
  const clause = of(/^package_/)[0]?.nodes[0];
  const constraints = text.slice(0, clause?.start).match(/^\/\/(go:build| \+build) .*\n/gm) ?? [];
  const pattern = posix.join(folderOf(path), `NAME${new RegExp(`${SYSTEM}*\\.go$`).exec(path)?.[0]}`);

  function split(parts: readonly SplitPart[]): Split {
    checkFiles(source, parts, [pattern], new RegExp(`^(?!.*${SYSTEM}$)[A-Za-z][\\w-]*$`));
    const homes = homesOf(path, units, parts);
    for (const method of units.filter((unit) => unit.receiver && !homes.has(unit))) {
      const home = [...homes].find(([{ names }]) => names.includes(method.receiver ?? ""))?.[1];
      if (home) homes.set(method, home);
    }
    refuseIfAny(reorderings(path, units, homes));
    const needed = qualifiersOf(unitsIn(units, homes, undefined));
    const blank = namesOf(imports).filter((name) => name.startsWith("_ "));
    const rest = [
      ...of(/^package_/).map((chunk) => ({ chunk, text: chunk.text })),
      ...imports.map((it) => ({
        chunk: it.chunk,
        text: pruned(it, (name) => needed.has(name) || blank.includes(name)),
      })),
      ...units.map((it) => ({ chunk: it.chunk, text: homes.has(it) ? "" : it.chunk.text })),
    ];
    const files = new Map([[path, head + joined(rest, (it) => it.text) + tail]]);
    for (const part of parts) {
      const used = qualifiersOf(unitsIn(units, homes, part));
      const own = imports.map((it) => copied(it, (name) => used.has(name))).join("");
      const code = joined(units, (it) => homes.get(it) === part && it.chunk.text);
      files.set(
        part.file,
        paragraphs(
          licenceIn(head),
          constraints.join(""),
          `// ${plainLine(part.purpose)}\n`,
          `${clause?.text}\n`,
          own,
          code,
        ),
      );
    }
    return { files, parts: parts.map((part) => ({ ...part, moves: declaredBy(unitsIn(units, homes, part)) })) };
  }
  return { units, pattern, mayUseRest: true, split };
}
