import { type Contract, dependenciesOf, type Graph } from "@planmesh/contracts";
import { freeRequirementId } from "@planmesh/graph";
import type { Section } from "@planmesh/model";
import { bullets, describeContract, rank } from "@planmesh/prompts";

/** The same bounds hold for a graph of any size, so a change costs the same in a large one. */
const FOUND_BY_SEARCH = 4;
const OUTLINED = 20;
/** How near the best match a component must score to be shown in full. */
const CLOSE_SHARE = 0.4;

function contractsIn(graph: Graph): Contract[] {
  return Object.entries(graph.components).map(([id, component]) => ({ ...component, id }));
}

function matching(graph: Graph, query: string, leastShare: number): string[] {
  // The root speaks of everything, and would outscore the component that does the work.
  const candidates = contractsIn(graph).filter(({ id }) => id !== graph.root);
  const texts = candidates.map((contract) => `${contract.id}\n${describeContract(graph, contract)}`);
  return rank(texts, query, leastShare).map((place) => (candidates[place] as Contract).id);
}

export function describeContracts(graph: Graph, ids: readonly string[]): string {
  const contracts = contractsIn(graph).filter(({ id }) => ids.includes(id));
  return contracts.map((contract) => `### ${contract.id}\n${describeContract(graph, contract)}`).join("\n\n");
}

/** Serves `<contract>`: the component with that id, or else those that match the words best. */
export function findContracts(graph: Graph, wanted: string): string {
  const isId = Object.hasOwn(graph.components, wanted);
  return describeContracts(graph, isId ? [wanted] : matching(graph, wanted, CLOSE_SHARE).slice(0, FOUND_BY_SEARCH));
}

/** The root, the components that are `named`, and those that match the request. */
export function concerned(graph: Graph, request: string, named: readonly string[]): string[] {
  return [graph.root, ...named, ...matching(graph, request, CLOSE_SHARE).slice(0, FOUND_BY_SEARCH)];
}

/** The `opened` components in full, and an outline of others. */
export function graphSections(graph: Graph, request: string, opened: readonly string[]): Section[] {
  const contracts = contractsIn(graph);
  const full = contracts.filter(({ id }) => opened.includes(id));
  const users = contracts
    .filter((contract) => dependenciesOf(contract).some((id) => opened.includes(id)))
    .map(({ id }) => id);
  const nearest = [
    ...users,
    ...matching(graph, request, 0).slice(0, OUTLINED / 2),
    ...full.flatMap(dependenciesOf),
    ...contracts.map(({ id }) => id),
  ];
  const outlined = [...new Set(nearest)].filter((id) => !opened.includes(id)).slice(0, OUTLINED);
  const line = (id: string): string => {
    const { purpose, files, covers } = graph.components[id] as Contract;
    const relation = users.includes(id) ? "; imports one of those above" : "";
    return `${id} (${[files[0], ...covers.slice(0, 8)].join(", ")}${relation}): ${purpose}`;
  };
  const unseen = contracts.length - full.length - outlined.length;
  const facts = [`The root is ${graph.root}.`, `The next free requirement id is ${freeRequirementId(graph, request)}.`];
  if (unseen > 0) facts.push(`${unseen} more components are not shown.`);
  return [
    {
      title: "Components",
      text: describeContracts(graph, opened),
      expendable: 1,
      ifCut: "Look up the contracts that you need.",
    },
    { title: "Other components", text: bullets(outlined.map(line)), expendable: 4 },
    { title: "The graph", text: facts.join(" ") },
  ];
}
