import { type Graph, type GraphEdit, LIMITS, type Manifest, type Proposal } from "@planmesh/contracts";
import { canonical } from "@planmesh/contracts/hash";
import {
  applyEdit,
  contractChanges,
  describeEdit,
  filesOf,
  inputsOf,
  pathsOf,
  staleness,
  visibleFrom,
} from "@planmesh/graph";
import type { Draft } from "./draft.ts";
import { reasonsToWrite } from "./freshness.ts";
import { define, graphOf, parentOf, remove, setPlan, usersOf } from "./graph-state.ts";
import { takenPaths } from "./planning.ts";
import { requestFix, requestSplit } from "./requests.ts";

const PROPOSAL_LINES = 200;

interface Edited {
  before: Graph;
  after: Graph;
}

/** A file that holds a person's text outlives its component's claim to it, as a file that nobody owns. */
function sharedAfter(draft: Draft, after: Graph): Manifest {
  const released = draft.ids("contract").flatMap((id) => {
    const { code, tests } = draft.get("work", id);
    const kept = after.components[id] ? filesOf(after.components[id]) : [];
    const edited = [code, tests].flatMap((written) =>
      written && written.author !== "model" ? Object.entries(written.files) : [],
    );
    return edited.filter(([path]) => !kept.includes(path));
  });
  return { ...draft.get("shared").files, ...Object.fromEntries(released) };
}

export function tryEdit(draft: Draft, edit: GraphEdit): Edited | { problems: string[] } {
  const before = graphOf(draft);
  const edited = applyEdit(before, edit);
  if ("problems" in edited) return edited;
  const problems = takenPaths(Object.values(edited.graph.components), sharedAfter(draft, edited.graph));
  return problems.length > 0 ? { problems } : { before, after: edited.graph };
}

export function install(draft: Draft, graph: Graph, edit: GraphEdit): void {
  const { components, ...plan } = graph;
  const shared = sharedAfter(draft, graph);
  for (const id of draft.ids("contract").filter((known) => !components[known])) remove(draft, id);
  for (const [id, contract] of Object.entries(components)) {
    if (canonical(contract) !== canonical(draft.contract(id))) define(draft, id, contract);
  }
  setPlan(draft, plan, shared);
  for (const [id, fields] of Object.entries(edit.components)) {
    if (!fields?.split || !components[id] || components[id].kind) continue;
    let depth = 0;
    for (let above = parentOf(draft, id); above; above = parentOf(draft, above)) depth += 1;
    if (depth + 1 < LIMITS.decompositionDepth) requestSplit(draft, id, depth);
  }
}

/** Ends a re-plan. Rejected code is never left as it is: if its contract stands, the findings go to the coder. */
export function closeReplan(draft: Draft, id: string): void {
  const { cause, findings } = draft.stateOf(id, "replanning").replan;
  draft.transition(id, { type: "replanned" });
  const split = draft.get("state", id).name === "splitting";
  const stands = !split && reasonsToWrite(draft, id, "code").length === 0 && draft.get("contract", id).kind !== "types";
  if (cause === "rejected") requestFix(draft, id, "code", { reasons: findings });
  else if (cause === "stuck" && stands) requestFix(draft, id, "code", { reasons: findings, fresh: true });
}

export function commitReplan(draft: Draft, id: string, edit: GraphEdit): string[] {
  const near = new Set([id, ...visibleFrom(id, draft.contract), ...usersOf(draft, id)]);
  const far = Object.keys(edit.components).filter((other) => draft.contract(other) && !near.has(other));
  if (Object.keys(edit.requirements).length > 0)
    return ["A re-plan may not change the requirements. Change the contracts to meet them."];
  if (far.length > 0)
    return [`Leave ${far.join(", ")} alone: change only "${id}", what it depends on and what uses it.`];
  const tried = tryEdit(draft, { ...edit, bugs: [] });
  if ("problems" in tried) return tried.problems;
  draft.emit("component.replanned", { component: id, summary: edit.summary });
  install(draft, tried.after, edit);
  if (draft.contract(id)) closeReplan(draft, id);
  return [];
}

export function describeGraphEdit(
  draft: Draft,
  { before, after }: Edited,
  edit: GraphEdit,
): Pick<Proposal, "edits" | "contracts" | "rewrites"> {
  const rewrites = Object.entries(after.components).map(([id, contract]) => {
    const inputs = inputsOf("code", id, after, (other) => after.components[other]);
    const stale = staleness(draft.find("work", id)?.code, pathsOf(contract, "code"), inputs);
    const bugs = edit.bugs.filter(({ component }) => component === id).map(({ report }) => `a bug: ${report}`);
    return { id, reasons: [...stale, ...bugs, ...(edit.components[id]?.split ? ["it is split"] : [])] };
  });
  return {
    edits: describeEdit(before, after).slice(0, PROPOSAL_LINES),
    contracts: contractChanges(before, after),
    rewrites: rewrites.filter(({ reasons }) => reasons.length > 0).slice(0, PROPOSAL_LINES),
  };
}
