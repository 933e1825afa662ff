import { isProjectPath, type SplitPart } from "@planmesh/contracts";
import { kindOfPath } from "@planmesh/targets";
import { nearest } from "@planmesh/text";
import { closureOf, refuseIfAny, type Source, type Unit } from "./module.ts";

/** The part that each unit moves to. One that stays has none. */
export type Homes<Each> = Map<Each, SplitPart>;

/** `patterns` are paths with NAME in them. */
export function checkFiles(
  source: Source,
  parts: readonly SplitPart[],
  patterns: readonly string[],
  name: RegExp,
): void {
  const taken = new Set([...source.paths].map((path) => path.toLowerCase()));
  const fits = (file: string) => (pattern: string) => {
    const at = pattern.lastIndexOf("NAME");
    const [before, after] = [pattern.slice(0, at), pattern.slice(at + "NAME".length)];
    return file.startsWith(before) && file.endsWith(after) && name.test(file.slice(before.length, -after.length));
  };
  refuseIfAny(
    parts.flatMap(({ id, file }, index) => {
      if (parts.findIndex((other) => other.id === id) < index)
        return `Two parts have the id "${id}". Give each its own.`;
      if (!isProjectPath(file) || !patterns.some(fits(file)) || kindOfPath(file) !== "source")
        return `${file} must be ${patterns[0]}, with a plain name that is not a test's.`;
      const stem = file.toLowerCase().replace(/\.\w+$/, "/");
      if (taken.has(file.toLowerCase()) || (!file.endsWith(".go") && [...taken].some((path) => path.startsWith(stem))))
        return `${file} is taken. Choose a new file.`;
      taken.add(file.toLowerCase());
      return [];
    }),
  );
}

/** The units that a part names, with those that share a name with them. */
function namedBy<Each extends Unit>(units: readonly Each[], names: readonly string[]): Set<Each> {
  const first = units.filter((unit) => unit.names.some((name) => names.includes(name)));
  return closureOf(units, first, (unit) => new Set(unit.names));
}

export function homesOf<Each extends Unit>(
  path: string,
  units: readonly Each[],
  parts: readonly SplitPart[],
): Homes<Each> {
  const declared = units.flatMap(({ names }) => names);
  const homes: Homes<Each> = new Map();
  const problems: string[] = [];
  for (const part of parts) {
    for (const name of part.moves.filter((it) => !declared.includes(it))) {
      const likely = nearest(name, declared);
      problems.push(`${path} declares no "${name}" at its top level.${likely ? ` Did you mean "${likely}"?` : ""}`);
    }
    for (const unit of namedBy(units, part.moves)) {
      const [other, name] = [homes.get(unit), unit.names.join(" with ")];
      if (other) problems.push(`${name} would go to both ${other.id} and ${part.id}. Choose one.`);
      if (unit.pinned) problems.push(`${name} can't move, since it ${unit.pinned}. Leave it.`);
      homes.set(unit, part);
    }
  }
  refuseIfAny(problems);
  return homes;
}

/** Private declarations that only one part uses, directly or through one another, go with it. */
export function takeHelpers<Each extends Unit>(units: readonly Each[], homes: Homes<Each>): void {
  const isLoose = (unit: Each): boolean => !homes.has(unit) && !unit.isPublic && !unit.pinned && unit.names.length > 0;
  const reachedFrom = (first: Each[]): Set<Each> =>
    closureOf(units.filter(isLoose), first, ({ uses, names }) => new Set([...uses, ...names]));
  const byPart = [...new Set(homes.values())].map((part) => ({
    part,
    reached: reachedFrom(units.filter((unit) => homes.get(unit) === part)),
  }));
  const staying = reachedFrom(units.filter((unit) => !homes.has(unit) && !byPart.some((it) => it.reached.has(unit))));
  for (const unit of units.filter((it) => isLoose(it) && !staying.has(it))) {
    const [only, ...others] = byPart.filter(({ reached }) => reached.has(unit));
    if (only && others.length === 0) homes.set(unit, only.part);
  }
}

export const unitsIn = <Each>(units: readonly Each[], homes: Homes<Each>, part: SplitPart | undefined): Each[] =>
  units.filter((unit) => homes.get(unit) === part);

export const declaredBy = (units: readonly Unit[]): string[] => [...new Set(units.flatMap(({ names }) => names))];
