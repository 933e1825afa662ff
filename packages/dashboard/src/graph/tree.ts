import type { Component } from "@planmesh/contracts";

/** A larger graph starts with its deepest levels collapsed. */
const SHOWN_AT_FIRST = 260;

/** The graph by its delegation edges alone. Each component is in it once. */
export interface Forest {
  roots: string[];
  children: Map<string, string[]>;
  parent: Map<string, string>;
  depth: Map<string, number>;
}

export interface Branch {
  id: string;
  children: Branch[];
  /** It has children that are not shown. */
  collapsed: boolean;
}

export interface Showing {
  /** What the user opened (true) or closed (false). */
  toggled: ReadonlyMap<string, boolean>;
  /** The depth from which the others are closed. */
  openDepth: number;
  selected: string | undefined;
  /** When given, only these and their ancestors are shown. */
  only: readonly string[] | undefined;
}

export function forestOf(components: ReadonlyMap<string, { contract: Pick<Component, "delegates"> }>): Forest {
  const forest: Forest = { roots: [], children: new Map(), parent: new Map(), depth: new Map() };
  const delegatesOf = (id: string): string[] => Object.keys(components.get(id)?.contract.delegates ?? {});
  function visit(id: string, depth: number): void {
    const children: string[] = [];
    forest.depth.set(id, depth);
    forest.children.set(id, children);
    for (const child of delegatesOf(id)) {
      if (!components.has(child) || forest.depth.has(child)) continue;
      children.push(child);
      forest.parent.set(child, id);
      visit(child, depth + 1);
    }
  }
  const ids = [...components.keys()];
  const delegated = new Set(ids.flatMap(delegatesOf));
  // Half-way through the events of a re-plan there may be a cycle, so whatever is left becomes a root too.
  for (const id of [...ids.filter((candidate) => !delegated.has(candidate)), ...ids]) {
    if (forest.depth.has(id)) continue;
    forest.roots.push(id);
    visit(id, 0);
  }
  return forest;
}

export function descendantsOf(forest: Forest, id: string): string[] {
  return (forest.children.get(id) ?? []).flatMap((child) => [child, ...descendantsOf(forest, child)]);
}

function ancestorsOf(forest: Forest, id: string | undefined): string[] {
  const parent = forest.parent.get(id ?? "");
  return parent ? [parent, ...ancestorsOf(forest, parent)] : [];
}

export function readableDepth({ depth }: Forest): number {
  const firstUnshown = [...depth.values()].sort((a, b) => a - b)[SHOWN_AT_FIRST];
  return firstUnshown === undefined ? Number.POSITIVE_INFINITY : Math.max(1, firstUnshown - 1);
}

export function shownBranches(forest: Forest, { toggled, openDepth, selected, only }: Showing): Branch[] {
  const kept = only && new Set(only.flatMap((id) => [id, ...ancestorsOf(forest, id)]));
  const toSelected = new Set(ancestorsOf(forest, selected));
  function branches(ids: string[], depth: number): Branch[] {
    return ids
      .filter((id) => !kept || kept.has(id))
      .map((id) => {
        const children = forest.children.get(id) ?? [];
        const open = kept || (toggled.get(id) ?? (depth < openDepth || toSelected.has(id)));
        return { id, children: open ? branches(children, depth + 1) : [], collapsed: !open && children.length > 0 };
      });
  }
  return branches(forest.roots, 0);
}

export type Components = ReadonlyMap<string, { contract: Component }>;

/** A module is named by its path, and drawn under its folder, so its last part is enough there. */
export function nameOf(id: string): string {
  return /[^/]+\/?$/.exec(id)?.[0] ?? id;
}
