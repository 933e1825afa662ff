import { type Contract, dependenciesOf, type Graph } from "@planmesh/contracts";
import type { Section } from "@planmesh/model";
import { bullets, describeContract, rank } from "@planmesh/prompts";

/** The same bounds hold for a graph of any size, so a change costs the same in a large one. */
const FOUND_BY_SEARCH = 4;
const OUTLINED = 20;
/** How near the best match a component must score to be shown in full. */
const CLOSE_SHARE = 0.4;

/** The part of a graph that the planner of a change gets to see. */
export class Survey {
  private readonly contracts: Contract[];
  private readonly opened = new Set<string>();
  private readonly nearMisses: string[] = [];

  constructor(private readonly graph: Graph) {
    this.contracts = Object.entries(graph.components).map(([id, component]) => ({ ...component, id }));
  }

  open(ids: readonly string[]): void {
    for (const id of ids) if (Object.hasOwn(this.graph.components, id)) this.opened.add(id);
  }

  search(query: string): void {
    // The root speaks of everything, and would outscore the component that does the work.
    const candidates = this.contracts.filter(({ id }) => id !== this.graph.root);
    const texts = candidates.map(
      (contract) => `${contract.id}
${describeContract(this.graph, contract)}`,
    );
    const found = (leastShare: number): string[] =>
      rank(texts, query, leastShare).map((place) => (candidates[place] as Contract).id);
    this.open(found(CLOSE_SHARE).slice(0, FOUND_BY_SEARCH));
    this.nearMisses.unshift(...found(0).slice(0, OUTLINED / 2));
  }

  sections(): Section[] {
    const { graph, contracts, opened } = this;
    const full = contracts.filter(({ id }) => opened.has(id));
    const users = contracts
      .filter((contract) => dependenciesOf(contract).some((id) => opened.has(id)))
      .map(({ id }) => id);
    const nearest = [
      graph.root,
      ...users,
      ...this.nearMisses,
      ...full.flatMap(dependenciesOf),
      ...contracts.map(({ id }) => id),
    ];
    const outlined = [...new Set(nearest)].filter((id) => !opened.has(id)).slice(0, OUTLINED);
    const line = (id: string): string => {
      const { purpose, files, covers } = graph.components[id] as Contract;
      const relation = users.includes(id) ? "; imports one of those above" : "";
      return `${id} (${[files[0], ...covers.slice(0, 8)].join(", ")}${relation}): ${purpose}`;
    };
    const numbers = Object.keys(graph.requirements).map((id) => Number(/^R(\d+)$/.exec(id)?.[1] ?? 0));
    const unseen = contracts.length - full.length - outlined.length;
    const facts = [`The root is ${graph.root}.`, `The next free requirement id is R${Math.max(0, ...numbers) + 1}.`];
    if (unseen > 0) facts.push(`${unseen} more components are not shown.`);
    return [
      {
        title: "Components",
        text: full.map((contract) => `### ${contract.id}\n${describeContract(graph, contract)}`).join("\n\n"),
        expendable: 1,
      },
      { title: "Other components", text: bullets(outlined.map(line)), expendable: 4 },
      { title: "The graph", text: facts.join(" ") },
    ];
  }
}
