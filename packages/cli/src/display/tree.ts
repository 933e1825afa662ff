import type { Component } from "@planmesh/contracts";

export interface Row {
  id: string;
  /** The lines that lead to it. */
  branch: string;
}

/** Components under those that delegate to them. Those with no parent follow the root. */
export function treeRows(root: string | undefined, components: ReadonlyMap<string, Component>): Row[] {
  const rows: Row[] = [];
  const visit = (id: string, branch: string, indent: string): void => {
    rows.push({ id, branch });
    const children = Object.keys(components.get(id)?.delegates ?? {}).filter((child) => components.has(child));
    for (const [index, child] of children.entries()) {
      const isLast = index === children.length - 1;
      visit(child, `${indent}${isLast ? "└─ " : "├─ "}`, `${indent}${isLast ? "   " : "│  "}`);
    }
  };
  const delegated = new Set([...components.values()].flatMap(({ delegates }) => Object.keys(delegates)));
  const tops = [...components.keys()].filter((id) => !delegated.has(id));
  for (const id of tops.sort((a, b) => Number(b === root) - Number(a === root))) visit(id, "", "");
  return rows;
}
