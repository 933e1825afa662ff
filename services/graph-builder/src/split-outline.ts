import type { OpenModule, Unit } from "@planmesh/code-map/moving";

const NO_CYCLE =
  "A part can't use what stays, and parts can't use one another in a cycle, so put what several need in a part of its own. A private name that only one part uses follows it unasked.";

/** A line for each declaration, in the file's order: its length, and the others that it uses. No code is shown. */
export function outlineOf({ units }: OpenModule): string {
  const declared = new Set(units.flatMap(({ names }) => names));
  const groups = new Map<string, Unit[]>();
  for (const unit of units.filter(({ names }) => names.length > 0)) {
    const [name = ""] = unit.names;
    groups.set(name, [...(groups.get(name) ?? []), unit]);
  }
  const lines = [...groups].map(([name, group]) => {
    const uses = new Set(group.flatMap((unit) => [...unit.uses]).filter((it) => it !== name && declared.has(it)));
    const size = group.reduce((sum, { lines: count }) => sum + count, 0);
    const pinned = group.some((unit) => unit.pinned) ? ", can't move" : "";
    const others = new Set(group.flatMap(({ names }) => names).filter((it) => it !== name));
    return `${name} (${size}${others.size > 0 ? `, with ${[...others].join(" ")}` : ""}${pinned})${uses.size > 0 ? `: ${[...uses].join(" ")}` : ""}`;
  });
  return lines.join("\n");
}

export function rulesOf({ pattern, mayUseRest }: OpenModule): string {
  return `Each file is new, and is ${pattern}. A type's methods follow it. ${mayUseRest ? "" : NO_CYCLE}`.trim();
}

/** The length of the longest declaration, which no split can shorten. */
export const longestUnit = ({ units }: OpenModule): number => Math.max(0, ...units.map(({ lines }) => lines));

export const hasParts = ({ units }: OpenModule): boolean =>
  new Set(units.flatMap(({ names, pinned }) => (pinned ? [] : names.slice(0, 1)))).size > 1;
