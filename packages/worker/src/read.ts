import { type CodeMap, findDeclarations, parse } from "@planmesh/code-map";
import { isProjectPath } from "@planmesh/contracts";
import type { Briefing, FileTree } from "@planmesh/prompts";
import { kindOfPath } from "@planmesh/targets";

const READ_CHARACTERS = 16_000;
const LISTED = 150;
const DECLARATIONS = 4;

/** Serves `<read>`: `PATH`, `PATH:10-40`, `PATH:NAME`, a folder, or a declaration's name alone. */
export async function read({ tree, map }: Briefing, argument: string): Promise<string> {
  const [, written = "", part = ""] = /^([^:]*):?(.*)$/s.exec(argument) ?? [];
  const path = written.trim().replace(/^\.(\/|$)|\/$/g, "");
  if (written.startsWith("/") || (path && !isProjectPath(path))) {
    return "That is outside the project. Give a path from the project's top.";
  }
  if (tree.hashOf(path)) return readFile(tree, path, part.trim());
  const listed = list(tree, path);
  if (listed) return listed;
  const name = part.trim() || path;
  const declaring = new Set(map ? findDeclarations(map, name).map((found) => found.path) : []);
  const paths = [...declaring].filter((it) => tree.hashOf(it)).slice(0, DECLARATIONS);
  const found = await Promise.all(paths.map(async (it) => `${it}\n${await readFile(tree, it, name)}`));
  if (found.length > 0) return found.join("\n\n");
  const alike = tree.paths.filter((it) => `/${it}`.endsWith(`/${path.split("/").at(-1)}`)).slice(0, DECLARATIONS);
  return `There is no such file for this task to see.${alike.length > 0 ? ` There is ${alike.join(", ")}.` : ""}`;
}

async function readFile(tree: FileTree, path: string, part: string): Promise<string> {
  const text = await tree.text(path);
  if (text === undefined) return "It is not text.";
  const lines = text.split(/(?<=\n)/);
  const [, first, last] = /^L?(\d+)(?:\s*[-:,]\s*L?(\d*))?$/.exec(part) ?? [];
  if (first)
    return range(lines, Number(first) || 1, last === undefined ? Number(first) + 40 : Number(last) || Infinity);
  if (!part && text.length <= READ_CHARACTERS) return text || "It is empty.";
  // The file may be newer than the run's map.
  const { declarations } = await parse(path, text);
  const own: CodeMap = { files: [{ path, kind: kindOfPath(path), declarations }] };
  const found = part ? findDeclarations(own, part).slice(0, DECLARATIONS) : [];
  if (found.length > 0) return found.map(({ start, end }) => range(lines, start, end)).join("\n");
  if (!part && declarations.length === 0) return range(lines, 1, Infinity);
  const names = declarations
    .flatMap((it) => [it, ...(it.children ?? [])])
    .map(({ name, start, end }) => `${name} ${start}-${end}`);
  const why = part ? `It does not declare ${part}.` : `It has ${lines.length} lines.`;
  return `${why} Read a range or a name: ${some(names, ", ")}`;
}

function range(lines: readonly string[], first: number, last: number): string {
  if (first > lines.length || last < first) return `There are no such lines: it has ${lines.length}.`;
  let size = 0;
  const wanted = lines.slice(first - 1, last);
  const shown = wanted.filter((line, index) => {
    size += line.length;
    return index === 0 || size <= READ_CHARACTERS;
  });
  const note = shown.length < wanted.length ? ", which is all that one look-up gives" : "";
  return `[lines ${first}-${first + shown.length - 1} of ${lines.length}${note}]\n${shown.join("")}`;
}

function list(tree: FileTree, folder: string): string {
  const prefix = folder && `${folder}/`;
  const inside = tree.paths.filter((path) => path.startsWith(prefix));
  return some([...new Set(inside.map((path) => path.slice(prefix.length).replace(/\/.*/, "/")))], "\n");
}

function some(items: readonly string[], separator: string): string {
  const more = items.length > LISTED ? [`and ${items.length - LISTED} more`] : [];
  return [...items.slice(0, LISTED), ...more].join(separator);
}
