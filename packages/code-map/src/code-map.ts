import type { PathKind } from "@planmesh/targets";

export type DeclarationKind = "function" | "class" | "type" | "variable" | "module" | "suite" | "test";

/** Lines count from 1, and both ends are included. */
export interface Declaration {
  name: string;
  kind: DeclarationKind;
  /** The first line of its leading comments and decorators. */
  start: number;
  /** The line that declares it. */
  line: number;
  end: number;
  /** Its header on one line, shortened. Tests have none. */
  signature?: string;
  children?: Declaration[];
}

/** A file that is only listed has a path and a kind. */
export interface MappedFile {
  path: string;
  kind: PathKind;
  lines?: number;
  declarations?: Declaration[];
  /** The files that it imports, as indexes of `CodeMap.files`. */
  imports?: number[];
  /** Its search terms, between spaces. Those at index `n` occur about `2 ** n` times. */
  terms?: string[];
}

/** A repository's graph, as plain JSON. Files are sorted by path. */
export interface CodeMap {
  files: MappedFile[];
}

/** The contents of those paths. One that can't be read is left out. */
export type ReadFiles = (paths: string[]) => Promise<Map<string, Uint8Array>>;

/** Every declaration at any depth, in the file's order, with those that enclose it, outermost first. */
export function* walk(
  declarations: readonly Declaration[] = [],
  parents: readonly Declaration[] = [],
): Generator<[Declaration, readonly Declaration[]]> {
  for (const declaration of declarations) {
    yield [declaration, parents];
    if (declaration.children) yield* walk(declaration.children, [...parents, declaration]);
  }
}

export const folderOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));
export const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

/** An order that no locale changes. */
export const byText = (a: string, b: string): number => (a < b ? -1 : Number(a > b));
