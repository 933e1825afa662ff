import {
  type Component,
  type ComponentUnderTest,
  dependenciesOf,
  type Manifest,
  needsTest,
  type Plan,
  type Project,
} from "@planmesh/contracts";
import { profileOf } from "@planmesh/targets";
import { closureOf, isWithin } from "./validate.ts";

export function projectOf({ name, target, languageVersion, entry, packages, devPackages, request }: Plan): Project {
  const summary = (request.trim().split(/\n\s*\n/)[0] ?? "").slice(0, 1_000);
  return { name, target, languageVersion, entry, packages, devPackages, summary };
}

export function filesWithin(files: Manifest, filesOrFolders: readonly string[]): Manifest {
  return Object.fromEntries(Object.entries(files).filter(([path]) => isWithin(path, filesOrFolders)));
}

/** The user's test files, without the data and helpers beside them. */
export function acceptanceTests(plan: Plan, shared: Manifest): string[] {
  const profile = profileOf(plan.target);
  const paths = Object.keys(filesWithin(shared, plan.acceptance));
  return paths.filter((path) => profile.isTest(path) || plan.acceptance.includes(path)).sort();
}

/** Direct dependencies, then the declarations that their interfaces can mention. */
export function visibleFrom(id: string, lookUp: (id: string) => Component | undefined): string[] {
  const direct = dependenciesOf(lookUp(id) as Component);
  const types = (other: string): Component | undefined => (lookUp(other)?.kind === "types" ? lookUp(other) : undefined);
  const mentioned = closureOf(
    types,
    direct.flatMap((other) => dependenciesOf(lookUp(other) as Component)),
  );
  return [...new Set([...direct, ...mentioned])];
}

/** What the graph alone says of how a component is verified. */
export function underTest(
  id: string,
  plan: Plan,
  lookUp: (id: string) => Component | undefined,
  shared: Manifest,
): Omit<ComponentUnderTest, "byPerson" | "suite" | "keep"> {
  const component = lookUp(id) as Component;
  const filesOf = (other: string): string[] => lookUp(other)?.files ?? [];
  return {
    id,
    files: component.files,
    tests: component.tests,
    interface: component.owner ? "" : component.interface,
    covers: component.covers.filter((covered) => needsTest(plan.requirements[covered])),
    drivesEntry: id === plan.root && plan.entry !== undefined && !component.owner,
    edges: Object.fromEntries(dependenciesOf(component).map((other) => [other, filesOf(other)[0] as string])),
    mayImport: visibleFrom(id, lookUp).flatMap(filesOf),
    acceptance: id === plan.root ? acceptanceTests(plan, shared) : [],
  };
}
