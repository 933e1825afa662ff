import {
  type Component,
  dependenciesOf,
  type Manifest,
  needsOf,
  type Plan,
  requirementText,
} from "@planmesh/contracts";
import { fingerprint, hashOf } from "@planmesh/contracts/hash";
import { profileOf, TARGET_NAMES } from "@planmesh/targets";

/** What a file was written from: a fingerprint for each part, so that a difference names its reason. */
export type Inputs = Record<string, string>;

export type Side = "code" | "tests";

function words(text: string): string {
  return text.trim().replaceAll(/\s*\n\s*/g, " ");
}

function unordered(texts: readonly string[]): string[] {
  return texts.map(words).sort();
}

function declarations(text: string): string {
  return text.replaceAll(/\s*\n/g, "\n").trim();
}

/** Layout and order leave these unchanged. Tests depend on other components only for the types that they declare. */
export function inputsOf(side: Side, id: string, plan: Plan, lookUp: (id: string) => Component | undefined): Inputs {
  const component = lookUp(id) as Component;
  if (component.owner) return {};
  const parts: Record<string, unknown> = { interface: declarations(component.interface) };
  if (component.kind !== "types") {
    parts.behaviour = [words(component.purpose), unordered(component.inline), unordered(component.behaviour)];
    // Only tells a new purpose from new behaviour. It changes only when `behaviour` does, and older locks lack it.
    parts.examples = [unordered(component.inline), unordered(component.behaviour)];
    parts.paths = side === "code" ? component.files.toSorted() : [component.files[0], component.tests];
    if (component.notes.length > 0) parts.notes = unordered(component.notes);
    if (side === "code" && plan.conventions.length > 0) parts.conventions = unordered(plan.conventions);
    if (id === plan.root && plan.entry) parts.entry = words(plan.entry);
    if (id === plan.root && plan.page) parts.page = plan.page;
    for (const covered of component.covers) {
      parts[`covers ${covered}`] = words(requirementText(plan.requirements[covered] ?? ""));
    }
    for (const other of dependenciesOf(component)) {
      const dependency = lookUp(other) as Component;
      if (side === "tests" && dependency.kind !== "types") continue;
      parts[`uses ${other}`] = [dependency.files[0], declarations(dependency.interface)];
    }
  }
  return Object.fromEntries(Object.entries(parts).map(([name, value]) => [name, fingerprint(value)]));
}

/** In words, how two sets of inputs differ. */
export function differences(before: Inputs, now: Inputs): string[] {
  const names = [...new Set([...Object.keys(now), ...Object.keys(before)])].filter(
    (name) => name !== "examples" && before[name] !== now[name],
  );
  return names.sort().map((name) => {
    const [verb, id] = name.split(" ");
    if (name === "behaviour" && before.behaviour && now.behaviour) {
      if (!before.examples) return "its behaviour or purpose changed";
      if (before.examples === now.examples) return "its purpose changed";
    }
    if (!id) return `its ${name} changed`;
    if (!(name in now)) return `it no longer ${name}`;
    if (!(name in before)) return `it now ${name}`;
    return verb === "uses" ? `the interface of ${id} changed` : `requirement ${id} changed`;
  });
}

export const EMPTY_FILE = hashOf("");

/** What tools leave among sources. */
const LITTER = /(^|\/)(\.[^/]*|__pycache__|node_modules|[^/]*\.egg-info|[^/]*\.pyc)(\/|$)/;

/** Of the files that no component owns, those that a build rests on: the target's own, its sources, and the user's. */
function buildFiles(plan: Plan, shared: Manifest): Manifest {
  const files: Manifest = {};
  if (!TARGET_NAMES.includes(plan.target)) return files;
  const { projectFiles, sourceFolders } = profileOf(plan.target);
  const given = [...plan.inputs, ...plan.acceptance];
  const folders = [...sourceFolders, ...given].map((folder) => `${folder}/`);
  const named = new Set([...projectFiles, ...given]);
  for (const path of Object.keys(shared).sort()) {
    const counts = named.has(path) || folders.some((it) => path.startsWith(it) && !LITTER.test(path.slice(it.length)));
    const hash = shared[path] as string;
    if (counts && hash !== EMPTY_FILE && path !== "README.md" && path !== ".gitignore") files[path] = hash;
  }
  return files;
}

/** Manifests are replaced and never mutated, and a large one takes a while to fingerprint. */
const environments = new WeakMap<Manifest, { key: string; environment: string }>();

/** What every test run depends on besides components: the packages, and the build's other files. */
export function environmentOf(plan: Plan, shared: Manifest): string {
  const lists = [
    ...[plan.packages, plan.devPackages, plan.acceptance].map(unordered),
    ...Object.entries(needsOf(plan)),
  ];
  const key = JSON.stringify([plan.target, lists, plan.inputs]);
  const known = environments.get(shared);
  const environment =
    known?.key === key ? known.environment : fingerprint([plan.target, lists, buildFiles(plan, shared)]);
  environments.set(shared, { key, environment });
  return environment;
}
