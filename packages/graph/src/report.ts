import {
  type Graph,
  namesRequirement,
  needsTest,
  type Report,
  type RequirementEvidence,
  requirementText,
  type Spending,
} from "@planmesh/contracts";
import { printedCommands } from "@planmesh/targets";
import type { Built } from "./lock.ts";

export interface ReportSources {
  graph: Graph;
  built: ReadonlyMap<string, Built>;
  verified: boolean;
  spending: Spending;
}

export function buildReport({ graph, built, verified, spending }: ReportSources): Report {
  const ownersOf = new Map<string, string[]>();
  for (const [id, { covers }] of Object.entries(graph.components)) {
    for (const covered of covers) ownersOf.set(covered, [...(ownersOf.get(covered) ?? []), id]);
  }
  const requirements = Object.entries(graph.requirements).map(([id, requirement]): RequirementEvidence => {
    const ownerIds = ownersOf.get(id) ?? [];
    const owners = ownerIds.map((component) => {
      const { suite, passed = false } = built.get(component) ?? {};
      const file = graph.components[component]?.tests ?? "";
      const names = suite?.names.filter((name) => namesRequirement(name, id)) ?? [];
      return { component, tests: names.map((name) => ({ file, name, passed })) };
    });
    const accepted = ownerIds.every((owner) => built.get(owner)?.passed && built.get(owner)?.reviewed);
    const tested = needsTest(requirement) && owners.some(({ tests }) => tests.length > 0);
    const status = !accepted ? "unverified" : tested ? "tested" : "reviewed";
    return { id, text: requirementText(requirement), status, owners };
  });
  const sum = (key: "planted" | "caught"): number =>
    [...built.values()].reduce((total, { faults }) => total + (faults?.[key] ?? 0), 0);
  return {
    name: graph.name,
    verified,
    requirements,
    assumptions: graph.assumptions,
    unmet: graph.unmet,
    faults: sum("planted") > 0 ? { planted: sum("planted"), caught: sum("caught") } : undefined,
    acceptance: graph.acceptance,
    warnings: [...built].flatMap(([id, { warnings = [] }]) => warnings.map((warning) => `${id}: ${warning}`)),
    commands: printedCommands(graph),
    spending,
  };
}
