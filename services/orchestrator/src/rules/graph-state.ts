import { type Component, dependenciesOf, type Graph, type Manifest, type Plan } from "@planmesh/contracts";
import { canonical } from "@planmesh/contracts/hash";
import { claimsOf, environmentOf, type GraphReader, pathsOf, pick } from "@planmesh/graph";
import type { Draft } from "./draft.ts";
import { NO_REPAIRS } from "./ladder.ts";
import { WAITING } from "./lifecycle.ts";
import { setOpenTasks } from "./schedule.ts";
import type { Records, Work } from "./state.ts";
import { count } from "./status.ts";

/** A component's records, as they begin. */
const INITIAL = {
  state: WAITING,
  work: { depth: 0, warnings: [] },
  attempts: { repairs: NO_REPAIRS, replans: 0, unusableReviews: 0, diagnoses: [] },
  schedule: { open: {}, rounds: {} },
  rollup: { sound: false, stopped: false },
  shown: { state: "waiting", detail: "" },
} satisfies Partial<Records>;
const COMPONENT_TABLES = Object.keys(INITIAL) as (keyof typeof INITIAL)[];

const EVENT_CHARACTERS = 150_000;

export function usersOf(draft: Draft, id: string): string[] {
  return draft.find("users", id) ?? [];
}

export function parentOf(draft: Draft, id: string): string | undefined {
  return draft.find("claim", `child ${id}`);
}

function link(draft: Draft, id: string, before: Component | undefined, after: Component | undefined): void {
  for (const claim of before ? claimsOf(before) : []) {
    if (draft.find("claim", claim) === id) draft.set("claim", claim, undefined);
  }
  for (const claim of after ? claimsOf(after) : []) draft.set("claim", claim, id);
  const [was, is] = [before, after].map((component) => new Set(component ? dependenciesOf(component) : [])) as [
    Set<string>,
    Set<string>,
  ];
  for (const other of [...was].filter((other) => !is.has(other))) {
    draft.set(
      "users",
      other,
      usersOf(draft, other).filter((user) => user !== id),
    );
  }
  for (const other of [...is].filter((other) => !was.has(other)))
    draft.set("users", other, [...usersOf(draft, other), id]);
}

/** Adds a component or replaces its contract. */
export function define(draft: Draft, id: string, contract: Component, work: Partial<Work> = {}): void {
  const before = draft.contract(id);
  link(draft, id, before, contract);
  draft.set("contract", id, contract);
  if (before) draft.patch("attempts", id, { best: undefined });
  else {
    for (const table of COMPONENT_TABLES) draft.set(table, id, INITIAL[table]);
    count(draft, undefined, "waiting");
  }
  draft.patchWork(id, work);
  for (const user of usersOf(draft, id)) draft.touched.add(user);
  draft.emit("component.defined", { component: id, contract });
}

export function remove(draft: Draft, id: string): void {
  const { state } = draft.get("shown", id);
  setOpenTasks(draft, id, {});
  link(draft, id, draft.contract(id), undefined);
  for (const table of ["contract", ...COMPONENT_TABLES] as const) draft.set(table, id, undefined);
  draft.touched.delete(id);
  count(draft, state, undefined);
  draft.emit("component.removed", { component: id });
}

export function touchAll(draft: Draft): void {
  for (const id of draft.ids("contract")) draft.touched.add(id);
}

export function setShared(draft: Draft, files: Manifest): void {
  const environment = environmentOf(draft.plan, files);
  if (environment !== draft.find("shared")?.environment) touchAll(draft);
  draft.set("shared", "", { files, environment });
}

export function setPlan(draft: Draft, plan: Plan, shared: Manifest = draft.get("shared").files): void {
  const text = JSON.stringify(plan);
  if (text !== JSON.stringify(draft.find("plan")?.plan)) {
    draft.set("plan", "", { plan, hash: draft.store(text) });
    touchAll(draft);
    const slim = { ...plan, request: "", changes: [], requirements: {}, assumptions: [], conventions: [] };
    const fitting = [plan, { ...plan, request: "", changes: [] }].find((it) => canonical(it).length < EVENT_CHARACTERS);
    draft.emit("plan.written", { plan: fitting ?? slim });
  }
  setShared(draft, shared);
}

/** The whole graph, parents before their children. It costs time in proportion to its size. */
export function graphOf(draft: Draft): Graph {
  const components: Graph["components"] = {};
  const visit = (id: string): void => {
    if (id in components) return;
    components[id] = draft.get("contract", id);
    Object.keys(components[id].delegates).forEach(visit);
  };
  [draft.plan.root, ...draft.ids("contract")].forEach(visit);
  return { ...draft.plan, components };
}

/** The graph as it would be with `pending` in place. */
export function readerWith(draft: Draft, pending: Record<string, Component>): GraphReader {
  const claims = Object.entries(pending).flatMap(([id, component]) =>
    claimsOf(component).map((claim) => ({ id, claim })),
  );
  return {
    plan: draft.plan,
    component: (id) => pending[id] ?? draft.contract(id),
    rival: (claim, id) =>
      [draft.find("claim", claim), claims.find((other) => other.claim === claim)?.id].find(
        (owner) => owner && owner !== id,
      ),
    ids: () => [...draft.ids("contract"), ...Object.keys(pending)],
  };
}

/** A component's files that its contract still names. */
export function currentFiles(draft: Draft, id: string, ...sides: ("code" | "tests")[]): Manifest {
  const [contract, work] = [draft.get("contract", id), draft.get("work", id)];
  return Object.assign({}, ...sides.map((side) => pick(work[side]?.files ?? {}, pathsOf(contract, side))));
}
