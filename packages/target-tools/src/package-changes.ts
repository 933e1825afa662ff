import type { Project } from "@planmesh/contracts";

export type Packages = Pick<Project, "packages" | "devPackages">;

/** How a plan's packages differ from those that the manifest last followed. */
export interface PackageChanges {
  /** Specifications that are new or different, by name. */
  changed: Map<string, string>;
  /** Names that have left each list, perhaps for the other. */
  removed: Packages;
}

export function packageChanges(
  now: Packages,
  earlier: Packages | undefined,
  nameOf: (spec: string) => string | undefined,
): PackageChanges {
  const before = earlier ?? now;
  const namesIn = (specs: string[]): string[] => specs.flatMap((spec) => nameOf(spec) ?? []);
  const gone = (list: keyof Packages): string[] =>
    namesIn(before[list]).filter((name) => !namesIn(now[list]).includes(name));
  const listed = namesIn([...before.packages, ...before.devPackages]);
  // A new name alone says nothing against a version that the manifest has.
  const isBare = (spec: string): boolean => /^@?[\w./-]+$/.test(spec) && !listed.includes(nameOf(spec) ?? spec);
  const fresh = (list: keyof Packages): string[] =>
    now[list].filter((spec) => !before[list].includes(spec) && !isBare(spec));
  return {
    changed: new Map([...fresh("devPackages"), ...fresh("packages")].map((spec) => [nameOf(spec) ?? spec, spec])),
    removed: { packages: gone("packages"), devPackages: gone("devPackages") },
  };
}
