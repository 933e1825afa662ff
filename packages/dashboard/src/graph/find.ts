import type { Component } from "@planmesh/contracts";
import { type Components, nameOf } from "./tree.ts";

/** How well a component answers a search in lower case. The best is 0, and -1 is no match. */
function rankOf(wanted: string, id: string, { covers, files, purpose }: Component): number {
  const is = (text: string): boolean => text.toLowerCase() === wanted;
  const has = (text: string): boolean => text.toLowerCase().includes(wanted);
  return [
    is(id),
    covers.some(is),
    [id, ...files].some((path) => is(path) || is(nameOf(path).replace(/\.\w+$|\/$/, "")) || is(nameOf(path))),
    has(nameOf(id)),
    [id, ...files].some(has),
    [purpose, ...covers].some(has),
  ].indexOf(true);
}

/** The components that match, best first: an exact id, then the owner of a requirement, then names, then purposes. */
export function findComponents(components: Components, search: string): string[] {
  const wanted = search.trim().toLowerCase();
  if (!wanted) return [...components.keys()];
  return [...components]
    .map(([id, { contract }]) => ({ id, rank: rankOf(wanted, id, contract) }))
    .filter(({ rank }) => rank >= 0)
    .sort((a, b) => a.rank - b.rank)
    .map(({ id }) => id);
}
