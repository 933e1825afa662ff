import { type CodeMap, type Declaration, type MappedFile, walk } from "./code-map.ts";

export interface FoundDeclaration extends Declaration {
  path: string;
  /** With the declarations that enclose it, as in `Parser.parse`. */
  qualifiedName: string;
}

/** Declarations by name: `parse`, `Parser.parse` or `Parser::parse`. Those in source come before those in tests. */
export function findDeclarations(map: CodeMap, name: string, path?: string): FoundDeclaration[] {
  const dotted = (text: string) => `.${text.replace(/::|#|\.prototype\./g, ".").replace(/\(\)$/, "")}`;
  const wanted = dotted(name.trim());
  const last = wanted.slice(wanted.lastIndexOf(".") + 1);
  const files = map.files.filter((file) => path === undefined || file.path === path);
  return files
    .sort((a, b) => Number(a.kind !== "source") - Number(b.kind !== "source"))
    .flatMap((file) =>
      [...walk(file.declarations)]
        .filter(([declaration]) => declaration.name.includes(last))
        .map(([declaration, parents]) => ({
          ...declaration,
          path: file.path,
          qualifiedName: [...parents, declaration].map((each) => each.name).join("."),
        }))
        .filter(({ qualifiedName }) => dotted(qualifiedName).endsWith(wanted)),
    );
}

export const fileAt = (map: CodeMap, path: string): MappedFile | undefined =>
  map.files.find((file) => file.path === path);

export function importsOf(map: CodeMap, path: string): string[] {
  return (fileAt(map, path)?.imports ?? []).flatMap((index) => map.files[index]?.path ?? []);
}

/** A test file with tests in it, or source that holds its own, as Rust's does. */
export function holdsTests({ kind, path, declarations }: MappedFile): boolean {
  if (kind !== "test" && !path.endsWith(".rs")) return false;
  for (const [declaration] of walk(declarations)) if (declaration.kind === "test") return true;
  return false;
}

const importerLists = new WeakMap<CodeMap, number[][]>();

/** For each file, the indexes of those that import it. */
export function importers(map: CodeMap): readonly (readonly number[])[] {
  const known = importerLists.get(map);
  if (known) return known;
  const lists = map.files.map((): number[] => []);
  for (const [index, file] of map.files.entries()) for (const target of file.imports ?? []) lists[target]?.push(index);
  importerLists.set(map, lists);
  return lists;
}

/** The files of tests that reach a file, nearest first. `distance` counts imports, and is 0 for a file's own tests. */
export function testsOf(map: CodeMap, path: string): { path: string; distance: number }[] {
  const distances = new Map([[map.files.findIndex((file) => file.path === path), 0]]);
  for (const [index, distance] of distances) {
    for (const next of importers(map)[index] ?? []) if (!distances.has(next)) distances.set(next, distance + 1);
  }
  return [...distances].flatMap(([index, distance]) => {
    const file = map.files[index];
    return file && holdsTests(file) ? { path: file.path, distance } : [];
  });
}

/** Each group of files that import one another, directly or not. Kosaraju's algorithm, with no recursion. */
export function importCycles(map: CodeMap): string[][] {
  const finished: number[] = [];
  const seen = new Set<number>();
  const stack = map.files.map((_, index) => index);
  for (let top = stack.pop(); top !== undefined; top = stack.pop()) {
    if (top < 0) finished.push(~top);
    else if (!seen.has(top)) stack.push(~top, ...(map.files[top]?.imports ?? []));
    seen.add(top);
  }
  const left = new Set(finished.reverse());
  const cycles: string[][] = [];
  for (const first of left) {
    const group = [first];
    left.delete(first);
    for (const index of group) group.push(...(importers(map)[index] ?? []).filter((next) => left.delete(next)));
    if (group.length > 1) cycles.push(group.sort((a, b) => a - b).flatMap((index) => map.files[index]?.path ?? []));
  }
  return cycles.sort((a, b) => b.length - a.length);
}
