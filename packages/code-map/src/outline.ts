import { byText, type CodeMap, folderOf, type MappedFile, nameOf } from "./code-map.ts";
import { importers } from "./graph.ts";
import { fileScore, queryOf, ranked } from "./query.ts";

const NAMES_PER_FILE = 12;

/**
 * The project's shape in at most `characters`: a line for each folder that is opened, with its files and the folders in
 * it, then what the likeliest files declare. The top and what matches the request are opened first.
 */
export function outline(map: CodeMap, request: string, characters: number): string {
  const query = queryOf(map, request);
  const used = importers(map);
  const weights = { source: 1, test: 0.5, manifest: 0.5, other: 0.3, lock: 0 };
  const files = ranked([...map.files.entries()], ([index, file]) => {
    const prominence = 1 / file.path.split("/").length + Math.log1p(used[index]?.length ?? 0) / 10;
    return weights[file.kind] * (fileScore(query, file) + prominence);
  }).map(({ item }) => item[1]);
  const tree = folders(map, files, characters * 0.7);
  const lines = [tree];
  let left = characters - tree.length;
  for (const file of files.filter(({ kind, declarations }) => kind === "source" && declarations)) {
    const line = declared(file);
    left -= line.length + 1;
    if (left < 0) break;
    lines.push(line);
  }
  return lines.join("\n");
}

function declared({ path, lines, declarations = [] }: MappedFile): string {
  const main = declarations.filter(({ kind, name }) => kind !== "variable" && !name.startsWith("_"));
  const names = [...new Set((main.length > 0 ? main : declarations).map(({ name }) => name))];
  return `${path} (${lines} lines) declares ${some(names, NAMES_PER_FILE)}`;
}

const some = (names: readonly string[], most: number) =>
  names.slice(0, most).join(" ") + (names.length > most ? ` and ${names.length - most} more` : "");

function folders(map: CodeMap, likeliest: readonly MappedFile[], characters: number): string {
  const sizes = new Map<string, number>();
  for (const { path } of map.files) {
    for (let folder = folderOf(path); folder; folder = folderOf(folder))
      sizes.set(folder, (sizes.get(folder) ?? 0) + 1);
  }
  // Each folder's entries, likeliest first.
  const entries = new Map<string, Set<string>>([["", new Set()]]);
  for (const { path } of [...likeliest, ...map.files]) {
    for (let entry = path; entry; entry = folderOf(entry)) {
      entries.set(folderOf(entry), (entries.get(folderOf(entry)) ?? new Set<string>()).add(entry));
    }
  }
  const label = (path: string) => (sizes.has(path) ? `${nameOf(path)}/(${sizes.get(path)})` : nameOf(path));
  const lineOf = (folder: string, room: number) => {
    const all = [...(entries.get(folder) ?? [])].map(label);
    let length = folder.length + 20;
    const fitting = all.filter((entry) => {
      length += entry.length + 1;
      return length <= room;
    });
    const listed = [...fitting.sort(byText), ...all.slice(fitting.length)];
    return fitting.length > 0 ? `${folder || "."}/: ${some(listed, fitting.length)}` : undefined;
  };
  const lines: [string, string][] = [];
  let left = characters;
  for (const folder of entries.keys()) {
    const line = lineOf(folder, Math.min(left, Math.max(200, characters / (folder ? 5 : 3))));
    if (!line) break;
    lines.push([folder, line]);
    left -= line.length + 1;
  }
  return lines
    .sort(([a], [b]) => byText(a, b))
    .map(([, line]) => line)
    .join("\n");
}
