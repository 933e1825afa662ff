import type { ShapeLimits } from "@planmesh/contracts";
import { DUPLICATE_TOKENS, type Duplicate, type Place } from "./duplicates.ts";
import { functionsAbove, type Measures } from "./measure.ts";

/** What a writer has made worse. `excess` is by how much, so that two drafts can be compared. */
export interface Worsening {
  findings: string[];
  excess: number;
}

export const describePlace = ({ path, line, lastLine }: Place): string => `${path}:${line}-${lastLine}`;

export const describeDuplicate = ({ tokens, places: [first, second] }: Duplicate): string =>
  `${describePlace(second)} repeats ${describePlace(first)} (${tokens} tokens)`;

/** A function that was over the limit may stay as it was, also under another name or in another file. */
function complexer(before: Measures, after: Measures, limit: number): Worsening[] {
  const [was, is] = [functionsAbove(before, limit), functionsAbove(after, limit)];
  const take = (matches: (old: (typeof was)[number]) => boolean): number | undefined =>
    was.some(matches) ? was.splice(was.findIndex(matches), 1)[0]?.complexity : undefined;
  const named = is.map(({ path, name }) => take((old) => old.path === path && old.name === name));
  return is.flatMap(({ path, line, name, complexity }, index) => {
    const allowed = named[index] ?? take((old) => old.complexity >= complexity) ?? limit;
    if (complexity <= allowed) return [];
    const bound = allowed === limit ? `the limit is ${limit}` : `it had ${allowed}, and the limit is ${limit}`;
    return {
      findings: [`${path}:${line}: ${name} has complexity ${complexity}; ${bound}.`],
      excess: complexity - allowed,
    };
  });
}

function pasted(before: Measures, after: Measures): Worsening[] {
  const total = ({ duplicates }: Measures): number => duplicates.reduce((sum, { tokens }) => sum + tokens, 0);
  const added = total(after) - total(before);
  if (added < DUPLICATE_TOKENS) return [];
  const isNew = ({ tokens }: Duplicate): boolean => !before.duplicates.some((old) => old.tokens === tokens);
  const fresh = after.duplicates.some(isNew) ? after.duplicates.filter(isNew) : after.duplicates;
  return [{ findings: fresh.map((it) => `${describeDuplicate(it)}.`), excess: added / DUPLICATE_TOKENS }];
}

/** The functions that have gone over the limit or further over it, and the duplicates that are new. */
export function worsening(before: Measures, after: Measures, limits: ShapeLimits): Worsening {
  const found = [...complexer(before, after, limits.complexity), ...pasted(before, after)];
  return { findings: found.flatMap(({ findings }) => findings), excess: found.reduce((sum, it) => sum + it.excess, 0) };
}
