import type { Subject } from "@planmesh/contracts";
import type { StaticCheck } from "@planmesh/targets";

export interface ImportFindings {
  code: string[];
  tests: string[];
  warnings: string[];
}

/** Holds the imports against the graph's edges and the declared packages. */
export function judgeImports(imports: StaticCheck["imports"], subject: Subject): ImportFindings {
  const unresolvedIn = (path: string): string[] =>
    (imports.get(path)?.unresolved ?? []).map(
      (name) =>
        `${path}: imports ${name}, which is neither one of its dependencies nor a package declared for it. Do without it, or have the plan declare it.`,
    );
  const allowed = new Set([...subject.files, ...subject.mayImport, ...Object.values(subject.edges)]);
  const outsideEdges = subject.files.flatMap((path) =>
    (imports.get(path)?.paths ?? [])
      .filter((imported) => !allowed.has(imported))
      .map((imported) => `${path}: imports ${imported}, which is not among the components that ${subject.id} uses.`),
  );
  const used = new Set(subject.files.flatMap((path) => imports.get(path)?.paths ?? []));
  const unusedEdges = Object.entries(subject.edges)
    .filter(([, module]) => !used.has(module))
    .map(([id, module]) => `${subject.id} depends on ${id}, but never imports ${module}.`);
  return {
    code: [...subject.files.flatMap(unresolvedIn), ...(subject.byPerson ? [] : outsideEdges)],
    tests: subject.tests === undefined ? [] : unresolvedIn(subject.tests),
    warnings: [...(subject.byPerson ? outsideEdges : []), ...unusedEdges],
  };
}
