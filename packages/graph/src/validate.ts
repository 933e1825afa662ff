import { type Component, dependenciesOf, type Graph, LIMITS, needsTest, type Plan } from "@planmesh/contracts";
import { profileOf, TARGET_NAMES } from "@planmesh/targets";
import { nearest } from "@planmesh/text";

/** `path` leads to the place in `planmesh.yaml`. */
export interface Problem {
  path: string[];
  message: string;
}

/** As much of a graph as checking one component needs, so that a step costs no more in a large graph. */
export interface GraphReader {
  plan: Plan;
  component(id: string): Component | undefined;
  /** The other component, if any, that has this claim. */
  rival(claim: string, id: string): string | undefined;
  ids(): string[];
}

const CONTRACT_CHARACTERS = 200_000;

export function filesOf(component: Component): string[] {
  return component.tests ? [...component.files, component.tests] : component.files;
}

export function fileClaim(path: string): string {
  return `file ${path.normalize().toLowerCase()}`;
}

/** What only one component may have: each file, whatever its case, and each child. */
export function claimsOf(component: Component): string[] {
  const files = filesOf(component).map(fileClaim);
  return [...files, ...Object.keys(component.delegates).map((child) => `child ${child}`)];
}

export function isWithin(path: string, filesOrFolders: readonly string[]): boolean {
  return filesOrFolders.some((given) => path === given || path.startsWith(`${given}/`));
}

export function didYouMean(word: string, candidates: string[]): string {
  const likely = nearest(word, candidates);
  return likely ? ` Did you mean "${likely}"?` : "";
}

function* shapeProblems(plan: Plan, id: string, component: Component): Generator<[key: string, message: string]> {
  const { kind, owner, tests, covers } = component;
  if (JSON.stringify(component).length > CONTRACT_CHARACTERS) {
    yield ["interface", `has a contract of over ${CONTRACT_CHARACTERS} characters. Split it.`];
  }
  if (kind === "types") {
    if (tests || covers.length > 0) yield ["kind", "is only declarations, so it has no tests and covers nothing."];
    if (component.files.length > 1) yield ["files", "is only declarations, so it has one file."];
    if (id === plan.root) yield ["kind", "is the root, which must have behaviour to test."];
  } else if (!tests && (!owner || covers.some((covered) => needsTest(plan.requirements[covered])))) {
    yield ["tests", 'needs "tests": the path of its test file.'];
  }
  if (!owner && !component.interface.trim()) {
    yield [
      "interface",
      'needs an "interface": the declarations of what it exports, even if they say that it is nothing.',
    ];
  }
  for (const message of profileOf(plan.target).checkPaths(component)) yield ["files", `has a wrong path: ${message}`];
  for (const path of filesOf(component).filter((path) => isWithin(path, [...plan.inputs, ...plan.acceptance]))) {
    if (!owner) yield ["files", `can't own ${path}, which is the user's. Choose another path.`];
  }
}

function* linkProblems(graph: GraphReader, id: string, component: Component): Generator<[string, string]> {
  const { requirements, root } = graph.plan;
  for (const covered of component.covers.filter((covered) => !requirements[covered])) {
    yield ["covers", `covers "${covered}", which is no requirement.${didYouMean(covered, Object.keys(requirements))}`];
  }
  for (const other of dependenciesOf(component)) {
    const key = other in component.delegates ? "delegates" : "uses";
    if (other === id) yield [key, "depends on itself."];
    else if (other === root && !component.owner) yield [key, `depends on the root, "${root}".`];
    else if (!graph.component(other))
      yield [key, `names "${other}", which is no component.${didYouMean(other, graph.ids())}`];
  }
  const claims = claimsOf(component);
  for (const [index, claim] of claims.entries()) {
    const rival = claims.indexOf(claim) < index ? id : graph.rival(claim, id);
    if (rival && claim.startsWith("file"))
      yield ["files", `has the ${claim}, as "${rival}" does. A file has one owner.`];
    else if (rival)
      yield ["delegates", `has the ${claim}, as "${rival}" does. One of them should list it under "uses".`];
  }
}

/** Finds a cycle, or a chain beyond the depth limit, below the given components. */
function depthProblem(graph: GraphReader, ids: readonly string[]): Problem | undefined {
  const heights = new Map<string, number>();
  const trail: string[] = [];
  let found: string | undefined;
  const height = (id: string): number => {
    const known = heights.get(id);
    const component = graph.component(id);
    if (known !== undefined || !component || found) return known ?? 0;
    if (trail.includes(id))
      found = `These depend on one another in a cycle: ${[...trail.slice(trail.indexOf(id)), id].join(" → ")}.`;
    if (found || trail.length > LIMITS.graphDepth) return Number.POSITIVE_INFINITY;
    trail.push(id);
    const below = dependenciesOf(component).filter((other) => other !== id);
    heights.set(id, 1 + Math.max(0, ...below.map(height)));
    trail.pop();
    return heights.get(id) as number;
  };
  for (const id of ids) {
    const tooDeep = height(id) > LIMITS.graphDepth;
    if (found || tooDeep) {
      return {
        path: ["components", id],
        message: found ?? `The graph is over ${LIMITS.graphDepth} levels deep. Flatten it.`,
      };
    }
  }
  return undefined;
}

export function checkComponents(graph: GraphReader, ids: readonly string[]): Problem[] {
  const problems = ids.flatMap((id) => {
    const component = graph.component(id) as Component;
    return [...shapeProblems(graph.plan, id, component), ...linkProblems(graph, id, component)].map(([key, text]) => ({
      path: ["components", id, key],
      message: `Component "${id}" ${text}`,
    }));
  });
  const depth = depthProblem(graph, ids);
  return depth ? [...problems, depth] : problems;
}

/** The components that `ids` depend on, directly or not, with `ids` themselves; dependencies come first. */
export function closureOf(component: (id: string) => Component | undefined, ids: readonly string[]): string[] {
  const seen = new Set<string>();
  const ordered: string[] = [];
  const visit = (id: string): void => {
    const found = seen.has(id) ? undefined : component(id);
    if (!found) return;
    seen.add(id);
    dependenciesOf(found).forEach(visit);
    ordered.push(id);
  };
  ids.forEach(visit);
  return ordered;
}

/** The root, the user's own components, and all that they depend on. */
export function reachable({ components, root }: Graph): Set<string> {
  const own = Object.keys(components).filter((id) => components[id]?.owner);
  return new Set(closureOf((id) => components[id], [root, ...own]));
}

function readerOf(graph: Graph): GraphReader {
  const first = new Map<string, string>();
  for (const [id, component] of Object.entries(graph.components).reverse()) {
    for (const claim of claimsOf(component)) first.set(claim, id);
  }
  return {
    plan: graph,
    component: (id) => graph.components[id],
    rival: (claim, id) => (first.get(claim) === id ? undefined : first.get(claim)),
    ids: () => Object.keys(graph.components),
  };
}

export function checkPage({ page, entry }: Pick<Plan, "page" | "entry">): Problem[] {
  const message = 'A "page" needs an "entry": the command that serves it on 127.0.0.1:$PORT.';
  return page && !entry ? [{ path: ["page"], message }] : [];
}

export function checkGraph(graph: Graph): Problem[] {
  const ids = Object.keys(graph.components);
  const root = graph.components[graph.root];
  const at = (message: string, ...path: string[]): Problem => ({ path, message });
  if (!TARGET_NAMES.some((name) => name === graph.target)) {
    return [at(`There is no target "${graph.target}". Use ${TARGET_NAMES.join(" or ")}.`, "target")];
  }
  if (ids.length > LIMITS.components) {
    return [at(`There are ${ids.length} components, and the limit is ${LIMITS.components}.`, "components")];
  }
  if (!root) return [at(`The root "${graph.root}" is no component.${didYouMean(graph.root, ids)}`, "root")];

  const profile = profileOf(graph.target);
  const problems = [...checkComponents(readerOf(graph), ids), ...checkPage(graph)];
  for (const key of ["packages", "devPackages"] as const) {
    problems.push(...graph[key].flatMap((spec) => profile.checkPackage(spec)).map((message) => at(message, key)));
  }
  problems.push(...(profile.checkRoot?.(root.files[0] as string) ?? []).map((text) => at(text, "root")));
  if (graph.entry)
    problems.push(...profile.checkEntry(graph.entry, root.files[0] as string).map((text) => at(text, "entry")));
  const covered = new Set(Object.values(graph.components).flatMap((component) => component.covers));
  for (const id of Object.keys(graph.requirements).filter((id) => !covered.has(id))) {
    problems.push(at(`Requirement ${id} has no owner. Add it to a component's "covers".`, "requirements", id));
  }
  if (problems.length > 0) return problems;
  const used = reachable(graph);
  return ids
    .filter((id) => !used.has(id))
    .map((id) => at(`Nothing under the root delegates to or uses "${id}". Connect it or remove it.`, "components", id));
}
