import type { Finding, FolderGraph, FolderHealth } from "@planmesh/contracts";
import { createContext } from "react";
import type { Components } from "../graph/tree.ts";

/** The folder's graph, with its health laid over it. */
export interface FolderMap {
  components: Components;
  /** By component. Absent until the modules have been measured. */
  health?: ReadonlyMap<string, { lines: number; complexity: number; findings: Finding[] }>;
}

export const MapContext = createContext<FolderMap>({ components: new Map() });

export const FINDING_NAMES: Record<Finding["kind"], string> = {
  long: "too long",
  complex: "too complex",
  duplicate: "with duplicates",
  cycle: "in a cycle",
  untested: "untested",
};

export function componentsOf({ components }: FolderGraph): Components {
  return new Map(Object.entries(components).map(([id, contract]) => [id, { contract }]));
}

export function mapOf(components: Components, measured: FolderHealth | undefined): FolderMap {
  if (!measured) return { components };
  const modules = new Map(measured.modules.map((module) => [module.path, module]));
  const findings = new Map<string, Finding[]>();
  for (const finding of measured.findings) findings.set(finding.path, [...(findings.get(finding.path) ?? []), finding]);
  const health = [...components].map(([id, { contract }]) => {
    const own = contract.files.flatMap((path) => modules.get(path) ?? []);
    const figures = {
      lines: own.reduce((sum, { lines }) => sum + lines, 0),
      complexity: Math.max(0, ...own.map(({ complexity }) => complexity)),
      findings: contract.files.flatMap((path) => findings.get(path) ?? []),
    };
    return [id, figures] as const;
  });
  return { components, health: new Map(health) };
}
