import type { ComponentUnderTest } from "@planmesh/contracts";
import type { StaticCheck } from "@planmesh/target-tools";

export interface ImportFindings {
  code: string[];
  tests: string[];
  warnings: string[];
}

/** Holds the imports against the graph's edges and the declared packages. */
export function judgeImports(imports: StaticCheck["imports"], component: ComponentUnderTest): ImportFindings {
  const unresolvedIn = (path: string): string[] =>
    (imports.get(path)?.unresolved ?? []).map(
      (name) =>
        `${path}: imports ${name}, which is neither one of its dependencies nor a package declared for it. Do without it, or have the plan declare it.`,
    );
  const allowed = new Set([...component.files, ...component.mayImport, ...Object.values(component.edges)]);
  const outsideEdges = component.files.flatMap((path) =>
    (imports.get(path)?.paths ?? [])
      .filter((imported) => !allowed.has(imported))
      .map((imported) => `${path}: imports ${imported}, which is not among the components that ${component.id} uses.`),
  );
  const used = new Set(component.files.flatMap((path) => imports.get(path)?.paths ?? []));
  const unusedEdges = Object.entries(component.edges)
    .filter(([, module]) => !used.has(module))
    .map(([id, module]) => `${component.id} depends on ${id}, but never imports ${module}.`);
  return {
    code: [...component.files.flatMap(unresolvedIn), ...(component.byPerson ? [] : outsideEdges)],
    tests: component.tests === undefined ? [] : unresolvedIn(component.tests),
    warnings: [...(component.byPerson ? outsideEdges : []), ...unusedEdges],
  };
}
