import {
  type Commands,
  GRAPH_FILE,
  type Manifest,
  type Needs,
  needsOf,
  type Overlay,
  type TaskKind,
  type Tree,
} from "@planmesh/contracts";
import { canonical } from "@planmesh/contracts/hash";
import { visibleFrom } from "@planmesh/graph";
import type { Draft } from "./draft.ts";
import { currentFiles } from "./graph-state.ts";
import type { TaskOwner } from "./schedule.ts";
import { stepOf } from "./steps.ts";

/** The stored snapshot that the run started from. */
export function baseOf(draft: Draft): string {
  const { submission, files } = draft.get("source");
  return submission.files ?? draft.store(canonical(files));
}

/** The commands that the user gave: with the request, or else in planmesh.yaml. */
export function givenCommands(draft: Draft): Commands {
  const { submission, settings } = draft.get("source");
  return { ...settings?.commands, ...draft.find("plan")?.plan.commands, ...submission.commands };
}

/** As the project has them, or as the change in hand will leave them. */
export function givenNeeds(draft: Draft): Needs {
  const found = draft.get("source").settings ?? draft.find("plan")?.plan;
  const { services = found?.services, env = found?.env, page } = draft.workflow.edit ?? {};
  return needsOf({ services, env, page: page ?? found?.page });
}

function overlayFor(draft: Draft, kind: TaskKind, id: string, others: readonly string[]): Overlay {
  if (stepOf(draft, id)) {
    const { code, tests, derived } = draft.get("change");
    const joined = Object.fromEntries(Object.entries(derived).filter(([path]) => path in tests));
    return kind === "tests" ? tests : kind === "code" ? code : { ...code, ...tests, ...joined };
  }
  const tests = kind === "code" ? {} : currentFiles(draft, id, "tests");
  const code =
    kind === "tests"
      ? draft.get("contract", id).files.map((path) => ({ [path]: null }))
      : [id, ...others].map((other) => currentFiles(draft, other, "code"));
  return Object.assign({}, draft.workflow.scaffold, ...code, tests);
}

/**
 * All that a task may read. A test writer's tree holds none of the code that this run has written.
 * `others` are the components whose present code is in it, beside the owner's.
 */
export function treeFor(draft: Draft, kind: TaskKind, owner: TaskOwner, others?: readonly string[]): Tree {
  const base = draft.get("source").submission.files;
  if (owner === undefined) return { base, overlay: {} };
  return { base, overlay: overlayFor(draft, kind, owner, others ?? visibleFrom(owner, draft.contract)) };
}

/** More shared files than this are not listed in each task. */
const LISTED_FILES = 500;

/** Records are replaced and never mutated, so the same shared files differ from their run's snapshot in the same way. */
const knownOverlays = new WeakMap<Manifest, Overlay | undefined>();

function sharedOverlay(found: Manifest, shared: Manifest): Overlay | undefined {
  const paths = Object.keys(shared);
  if (paths.length <= LISTED_FILES) return undefined;
  // A graph that was submitted as text has taken its file's place in `found`.
  const overlay: Overlay = { [GRAPH_FILE]: null };
  for (const path in found) if (!shared[path]) overlay[path] = null;
  for (const path of paths) if (shared[path] !== found[path]) overlay[path] = shared[path] as string;
  return overlay;
}

/** What a runner works in: the files that no component owns, and `owned`. */
export function workspaceOf(draft: Draft, owned: readonly Manifest[]): { files: Manifest; tree?: Tree } {
  const { files: shared } = draft.get("shared");
  if (!knownOverlays.has(shared)) knownOverlays.set(shared, sharedOverlay(draft.get("source").files, shared));
  const overlay = knownOverlays.get(shared);
  if (!overlay) return { files: Object.assign({}, shared, ...owned) };
  return { files: {}, tree: { base: baseOf(draft), overlay: Object.assign({}, overlay, ...owned) } };
}
