import {
  type Component,
  dependenciesOf,
  GRAPH_FILE,
  type Graph,
  InputError,
  LOCK_FILE,
  type Manifest,
  namesRequirement,
  needsTest,
} from "@planmesh/contracts";
import { canonical } from "@planmesh/contracts/hash";
import { differences, environmentOf, type Inputs, inputsOf, type Side } from "./inputs.ts";
import { type Built, type Lock, statusOf, type Written } from "./lock.ts";
import { closureOf, filesOf, isWithin } from "./validate.ts";

export interface Assessed extends Built {
  /** Why a model must write its code or tests. */
  rewrite: string[];
  /** Why it must be tested or reviewed again, if it need not be written. */
  recheck: string[];
}

/** How a project's files stand against its graph and its lock. */
export interface Assessment {
  /** Dependencies come first. */
  components: Map<string, Assessed>;
  /** The files that no component owns. */
  shared: Manifest;
  /** Files that Planmesh wrote for components that are gone. */
  obsolete: string[];
  upToDate: boolean;
}

export function pathsOf(component: Component, side: Side): string[] {
  if (side === "code") return component.files;
  return component.tests ? [component.tests] : [];
}

export function pick(files: Manifest, paths: readonly string[]): Manifest {
  return Object.fromEntries(paths.flatMap((path) => (files[path] ? [[path, files[path]]] : [])));
}

/** Why a side must be written. Empty when it is up to date. */
export function staleness(written: Written | undefined, paths: readonly string[], inputs: Inputs): string[] {
  if (paths.length === 0) return [];
  if (!written) return ["not written yet"];
  const changed = differences(written.inputs, inputs);
  return changed.length > 0
    ? changed
    : paths.filter((path) => !written.files[path]).map((path) => `${path} is missing`);
}

/** A file that differs from the lock, or that the lock never knew, is a person's. */
function found(locked: Written | undefined, files: Manifest, inputs: Inputs): Written | undefined {
  if (Object.keys(files).length === 0) return undefined;
  const edited = Object.entries(files).some(([path, hash]) => locked?.files[path] !== hash);
  return { author: locked && !edited ? locked.author : "person", files, inputs: locked?.inputs ?? inputs };
}

function assessComponent(graph: Graph, id: string, locked: Built | undefined, files: Manifest): Assessed {
  const component = graph.components[id] as Component;
  const assessed: Assessed = { passed: false, reviewed: false, rewrite: [], recheck: [] };
  const same = { code: false, tests: false };
  for (const side of ["code", "tests"] as const) {
    const paths = pathsOf(component, side);
    const inputs = inputsOf(side, id, graph, (other) => graph.components[other]);
    const missing = component.owner && paths.find((path) => !files[path]);
    if (missing)
      throw new InputError(
        `Component "${id}" ${component.owner === "user" ? "is the user's" : "has no contract"}, but ${missing} does not exist. Add it, or correct ${GRAPH_FILE}.`,
      );
    const written = found(component.owner ? undefined : locked?.[side], pick(files, paths), inputs);
    const stale = staleness(written, paths, inputs);
    const edited = Object.keys(written?.files ?? {}).filter((path) => locked?.[side]?.files[path] !== files[path]);
    assessed[side] = written;
    assessed.rewrite = [...new Set([...assessed.rewrite, ...stale])];
    assessed.recheck.push(...edited.map((path) => `${path} was edited`));
    same[side] = stale.length === 0 && edited.length === 0;
  }
  const isShown = (covered: string): boolean =>
    !needsTest(graph.requirements[covered]) ||
    (locked?.suite?.names.some((name) => namesRequirement(name, covered)) ?? false);
  const unshown = same.tests && locked?.suite ? component.covers.filter((covered) => !isShown(covered)) : [];
  if (unshown.length > 0) {
    assessed.recheck.push(`no test names ${unshown.join(", ")}`);
    same.tests = false;
  }
  if (same.tests && locked?.suite) assessed.suite = locked.suite;
  if (same.code && same.tests && locked?.faults) assessed.faults = locked.faults;
  if (same.code && locked?.warnings) assessed.warnings = locked.warnings;
  assessed.passed = same.code && same.tests && locked?.passed === true;
  assessed.reviewed = assessed.code?.author === "person" || (same.code && locked?.reviewed === true);
  if (same.code && same.tests && !(assessed.passed && assessed.reviewed)) assessed.recheck.push("not accepted yet");
  return assessed;
}

export function assess(graph: Graph, lock: Lock | undefined, files: Manifest): Assessment {
  const userPaths = [...graph.inputs, ...graph.acceptance];
  const absent = userPaths.find((given) => !Object.keys(files).some((path) => isWithin(path, [given])));
  if (absent)
    throw new InputError(`${GRAPH_FILE} names ${absent}, which does not exist. Add it, or take it off the list.`);

  const owned = new Set([GRAPH_FILE, LOCK_FILE, ...Object.values(graph.components).flatMap(filesOf)]);
  const obsolete = Object.values(lock?.components ?? {})
    .flatMap(({ code, tests }) => [code, tests])
    .flatMap((written) => (written?.author === "model" ? Object.entries(written.files) : []))
    .filter(([path, hash]) => !owned.has(path) && files[path] === hash && !isWithin(path, userPaths))
    .map(([path]) => path);
  const gone = new Set(obsolete);
  const shared = pick(
    files,
    Object.keys(files).filter((path) => !owned.has(path) && !gone.has(path)),
  );

  const status = lock ? statusOf(lock) : "untested";
  const everything = status === "untested" ? `${LOCK_FILE} was merged or edited` : undefined;
  // The run of the whole suite, which ends every build, shows whether other packages or shared files break anything.
  const sameEnvironment = lock?.environment === environmentOf(graph, shared);

  const components = new Map<string, Assessed>();
  /** Components whose code, or whose dependencies' code, differs or is about to. */
  const moved = new Set<string>();
  for (const id of closureOf((other) => graph.components[other], Object.keys(graph.components))) {
    const locked = lock?.components[id];
    const assessed = assessComponent(graph, id, locked, files);
    const below = dependenciesOf(graph.components[id] as Component).find((other) => moved.has(other));
    const edited = canonical(assessed.code?.files) !== canonical(locked?.code?.files);
    if (below || edited || assessed.rewrite.length > 0) moved.add(id);
    const answersForUser = !sameEnvironment && id === graph.root && graph.acceptance.length > 0;
    const outside =
      everything ?? (answersForUser ? "packages or shared files changed" : below && `it depends on ${below}`);
    if (outside && assessed.passed) components.set(id, { ...assessed, passed: false, recheck: [outside] });
    else components.set(id, assessed);
  }
  const settled = [...components.values()].every(({ passed, reviewed }) => passed && reviewed);
  const sameIds = Object.keys(lock?.components ?? {}).length === components.size;
  return { components, shared, obsolete, upToDate: settled && sameIds && sameEnvironment && status === "verified" };
}
