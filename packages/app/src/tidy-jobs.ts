import { describeDuplicate, type Health } from "@planmesh/code-map/measures";
import { isSplittable } from "@planmesh/code-map/moving";
import type { Graph, Tidy } from "@planmesh/contracts";
import { isWithin } from "@planmesh/graph";
import { profileOf } from "@planmesh/targets";

/** As many as a writer is shown without asking. */
const FUNCTIONS_PER_JOB = 6;
const DUPLICATES_PER_JOB = 6;

/** One run, and one commit. `aims` name what it is to mend, so that nothing is tried twice. */
export interface Job extends Tidy {
  text: string;
  aims: string[];
}

/** Declarations that are their own code, and the user's own modules, are not Planmesh's to rewrite. */
function writableIn(graph: Graph | undefined): (path: string) => boolean {
  const kept = Object.values(graph?.components ?? {}).flatMap(({ owner, kind, files }) =>
    owner === "user" || kind ? files : [],
  );
  const given = [...(graph?.inputs ?? []), ...(graph?.acceptance ?? [])];
  return (path) => !kept.includes(path) && !isWithin(path, given);
}

/** In a built project a part must be a module of its language, which a part of a page's script is not. */
export function splittableIn(graph: Graph | undefined): (path: string) => boolean {
  const mayWrite = writableIn(graph);
  return (path) => isSplittable(path) && mayWrite(path) && (!graph || profileOf(graph.target).isModule(path));
}

export function splitJob(path: string): Job {
  return { action: "split", files: [path], text: `Split ${path}`, aims: [path] };
}

function simplifyJob(
  { limits, functions, duplicates }: Health,
  path: string,
  mayWrite: (path: string) => boolean,
  tried: ReadonlySet<string>,
): Job[] {
  const complex = functions
    .filter((it) => it.path === path && !tried.has(`${path} ${it.name}`))
    .slice(0, FUNCTIONS_PER_JOB);
  const pasted = tried.has(`duplicates in ${path}`)
    ? []
    : duplicates
        .filter(({ places: [first, second] }) => second.path === path && mayWrite(first.path))
        .slice(0, DUPLICATES_PER_JOB);
  if (complex.length + pasted.length === 0) return [];
  const lines = [
    "Simplify this, with the same behaviour and the same public names:",
    ...complex.map(
      ({ name, complexity }) =>
        `- \`${name}\` in ${path} has complexity ${complexity}, and the limit is ${limits.complexity}.`,
    ),
    ...pasted.map((duplicate) => `- ${describeDuplicate(duplicate)}.`),
  ];
  const files = [...new Set([path, ...pasted.map(({ places }) => places[0].path)])];
  const aims = [
    ...complex.map(({ name }) => `${path} ${name}`),
    ...(pasted.length > 0 ? [`duplicates in ${path}`] : []),
  ];
  return [{ action: "simplify", files, text: lines.join("\n"), aims }];
}

/** What is over the limits in the modules that are `wanted`. Splits come first, since they shorten every later prompt. */
export function jobsFor(
  health: Health,
  wanted: (path: string) => boolean,
  graph: Graph | undefined,
  tried: ReadonlySet<string> = new Set(),
): Job[] {
  const [mayWrite, maySplit] = [writableIn(graph), splittableIn(graph)];
  const modules = health.modules.filter(({ path }) => wanted(path) && mayWrite(path));
  const long = modules.filter(({ path, lines }) => lines > health.limits.lines && maySplit(path) && !tried.has(path));
  const worstFirst = modules.toSorted((a, b) => b.complexity - a.complexity);
  return [
    ...long.map(({ path }) => splitJob(path)),
    ...worstFirst.flatMap(({ path }) => simplifyJob(health, path, mayWrite, tried)),
  ];
}
