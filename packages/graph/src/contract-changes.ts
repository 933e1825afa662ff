import { Component, type Graph, type Proposal } from "@planmesh/contracts";

/** A plan travels in one message. */
const CHARACTERS = 150_000;

function linesOf(contract: Component | undefined, key: keyof Component): string[] {
  const value = contract?.[key];
  if (!value) return [];
  if (typeof value === "string") return value.split("\n").filter((line) => line.trim());
  return Array.isArray(value) ? value : Object.entries(value).map(([id, job]) => `${id}: ${job}`);
}

function changedLines(was: Component | undefined, is: Component): string[] {
  return (Object.keys(Component.shape) as (keyof Component)[]).flatMap((key) => {
    const [before, after] = [linesOf(was, key), linesOf(is, key)];
    return [
      ...before.filter((line) => !after.includes(line)).map((line) => `- ${key}: ${line}`),
      ...after.filter((line) => !before.includes(line)).map((line) => `+ ${key}: ${line}`),
    ];
  });
}

/** What goes from and comes to each contract that is edited or added, for a person to approve. */
export function contractChanges(before: Graph, after: Graph): NonNullable<Proposal["contracts"]> {
  let characters = 0;
  return Object.entries(after.components).flatMap(([id, contract]) => {
    const lines = changedLines(before.components[id], contract);
    if (lines.length === 0) return [];
    characters += lines.join("").length;
    return { id, lines: characters > CHARACTERS ? [`${lines.length} lines change, too many to show here.`] : lines };
  });
}
