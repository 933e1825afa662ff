import type { Component } from "@planmesh/contracts";
import type { Line } from "./output.ts";
import { treeRows } from "./tree.ts";
import { firstLine } from "./words.ts";

type Components = ReadonlyMap<string, Component>;

function edgesOf(components: Components): { from: string; to: string; used: boolean }[] {
  return [...components].flatMap(([from, { delegates, uses }]) => [
    ...Object.keys(delegates).map((to) => ({ from, to, used: false })),
    ...uses.map((to) => ({ from, to, used: true })),
  ]);
}

function tree(components: Components, root?: string): Line[] {
  return treeRows(root, components).map(({ id, branch }) => {
    const { purpose, uses, covers, kind, owner } = components.get(id) as Component;
    const facts = [
      kind,
      owner === "user" && "yours",
      covers.join(" "),
      uses.length > 0 && `uses ${uses.join(", ")}`,
    ].filter(Boolean);
    return [
      ["dim", branch],
      ["bold", id],
      purpose && `  ${firstLine(purpose)}`,
      ["dim", facts.length > 0 ? ` (${facts.join("; ")})` : ""],
    ];
  });
}

/** Nodes are numbered, since an id may be a word of Mermaid's own, such as `end`, or any path. */
function mermaid(components: Components): Line[] {
  const nodes = new Map([...components.keys()].map((id, index) => [id, `n${index}`]));
  return [
    "flowchart TD",
    ...[...nodes].map(
      ([id, node]) => `  ${node}["${id.replaceAll(/["#<>&`\n]/g, (character) => `#${character.charCodeAt(0)};`)}"]`,
    ),
    ...edgesOf(components).map(
      ({ from, to, used }) => `  ${nodes.get(from)} ${used ? "-.->" : "-->"} ${nodes.get(to)}`,
    ),
  ];
}

function dot(components: Components): Line[] {
  const name = JSON.stringify;
  return [
    "digraph planmesh {",
    ...[...components.keys()].map((id) => `  ${name(id)} [shape=box];`),
    ...edgesOf(components).map(
      ({ from, to, used }) => `  ${name(from)} -> ${name(to)}${used ? " [style=dashed]" : ""};`,
    ),
    "}",
  ];
}

/** Delegation is a solid line, and use a dashed one. */
export const DRAWINGS = { tree, mermaid, dot };
