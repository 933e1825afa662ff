import { type Contract, GRAPH_FILE, type Graph, type Plan } from "@planmesh/contracts";
import { parseProjectFile } from "@planmesh/graph";
import type { Section } from "@planmesh/model";
import { diffLines } from "diff";
import { LRUCache } from "lru-cache";
import { describeContract } from "./contracts.ts";
import type { FileTree } from "./file-tree.ts";

const graphs = new LRUCache<string, Graph>({ max: 4 });

async function graphIn(base: FileTree): Promise<Graph | undefined> {
  const [hash, text] = [base.hashOf(GRAPH_FILE), await base.text(GRAPH_FILE)];
  if (!hash || !text) return undefined;
  if (!graphs.has(hash)) graphs.set(hash, parseProjectFile(text).graph);
  return graphs.get(hash);
}

function changedLines(before: string, after: string): string[] {
  return diffLines(`${before.trimEnd()}\n`, `${after.trimEnd()}\n`).flatMap(({ added, removed, value }) => {
    const lines = added || removed ? value.trimEnd().split("\n") : [];
    return lines.map((line) => `${added ? "now" : "was"}: ${line.replace(/^- /, "")}`);
  });
}

/** What the user's change did to a contract, and to the interfaces that it uses: the graph in `base` against this one. */
export async function revisionSection(
  base: FileTree,
  plan: Plan,
  component: Contract,
  dependencies: readonly Contract[],
): Promise<Section> {
  const title = "What the change does to its contract";
  const graph = await graphIn(base);
  const was = graph?.components[component.id];
  if (!graph || !was) return { title, text: "" };
  const own = changedLines(describeContract(graph, { ...was, id: component.id }), describeContract(plan, component));
  const used = dependencies.flatMap(({ id, interface: declared }) => {
    const lines = changedLines(graph.components[id]?.interface ?? declared, declared);
    return lines.length > 0 ? [`In the interface of ${id}:`, ...lines] : [];
  });
  return { title, text: [...own, ...used].join("\n"), expendable: 3 };
}
