import {
  type Component,
  type Decomposition,
  GRAPH_VERSION,
  LIMITS,
  type Manifest,
  type PackageChoice,
  Plan,
  type PlanDraft,
  type Question,
} from "@planmesh/contracts";
import { checkComponents, checkGraph, componentFrom, filesOf } from "@planmesh/graph";
import { profileOf } from "@planmesh/targets";
import type { Draft } from "./draft.ts";
import { define, readerWith, setPlan } from "./graph-state.ts";
import { requestSplit } from "./requests.ts";
import { pause } from "./status.ts";

// Each rule here commits a planning step, or gives the reasons for which it refuses it.

export function takenPaths(components: readonly Component[], shared: Manifest): string[] {
  const taken = components.flatMap(filesOf).filter((path) => shared[path]);
  return taken.map((path) => `${path} exists already and is the user's. Choose another path.`);
}

export function onQuestions(draft: Draft, questions: Question[]): void {
  draft.patchRun({ questions });
  draft.patchWorkflow({ questionRounds: draft.workflow.questionRounds + 1 });
  draft.emit("questions.asked", { questions, round: draft.workflow.questionRounds });
  pause(draft, { reason: "questions", message: "The planner has questions. Answer them with: planmesh answer" });
}

export function commitPlan(draft: Draft, { root, entry, page, ...drafted }: PlanDraft): string[] {
  const { submission, files } = draft.get("source");
  const plan = Plan.parse({
    ...drafted,
    version: GRAPH_VERSION,
    target: submission.target ?? drafted.target,
    request: submission.text,
    inputs: submission.inputs,
    acceptance: submission.acceptance,
    entry: entry || undefined,
    page: page || undefined,
    root: root.id,
  });
  const contract = componentFrom({ ...root, covers: Object.keys(plan.requirements) }, plan.target);
  const problems = checkGraph({ ...plan, components: { [root.id]: contract } }).map(({ message }) => message);
  if (contract.covers.length === 0) problems.push("There are no requirements.");
  problems.push(...takenPaths([contract], files));
  if (problems.length > 0) return problems;
  setPlan(draft, plan, files);
  define(draft, root.id, contract);
  if (root.split) requestSplit(draft, root.id, 0);
  draft.patchWorkflow({
    phase: "building",
    summary: [`${draft.run.kind === "plan" ? "Plan" : "Build"} ${plan.name}`, plan.request],
  });
  return [];
}

export function commitPackages(draft: Draft, choice: PackageChoice): string[] {
  const profile = profileOf(draft.plan.target);
  const problems = [...choice.packages, ...choice.devPackages].flatMap((spec) => profile.checkPackage(spec));
  if (problems.length > 0) return problems;
  setPlan(draft, { ...draft.plan, ...choice });
  draft.patchWorkflow({ packageProblems: undefined });
  return [];
}

function stepProblems(draft: Draft, id: string, { children, inline, covers }: Decomposition): string[] {
  const problems: string[] = [];
  for (const [index, child] of children.entries()) {
    if (draft.contract(child.id) || children.findIndex((other) => other.id === child.id) < index) {
      problems.push(`The id "${child.id}" is taken. Choose another; or, to use that component, list it under "uses".`);
    }
  }
  const owned = new Set([...covers, ...children.flatMap((child) => child.covers)]);
  const dropped = draft.get("contract", id).covers.filter((covered) => !owned.has(covered));
  if (dropped.length > 0)
    problems.push(`${dropped.join(", ")} would have no owner. Keep each in "covers", or give it to a child.`);
  if (inline.length === 0 && children.filter(({ kind }) => kind !== "types").length === 1) {
    problems.push(
      `"${id}" would only pass its work on to one child. Let it do the work itself, or split it in earnest.`,
    );
  }
  if (draft.run.components.total + children.length > LIMITS.components) {
    problems.push(`The graph would have over ${LIMITS.components} components. Give no children.`);
  }
  return problems;
}

export function commitDecomposition(draft: Draft, id: string, step: Decomposition): string[] {
  const before = draft.get("contract", id);
  const isLeaf = step.children.length === 0;
  const covers = isLeaf ? before.covers : step.covers;
  const refused = stepProblems(draft, id, { ...step, covers });
  if (refused.length > 0) return refused;

  const children = Object.fromEntries(
    step.children.map((child) => [child.id, componentFrom(child, draft.plan.target)]),
  );
  const delegates = {
    ...before.delegates,
    ...Object.fromEntries(step.children.map((child) => [child.id, child.purpose])),
  };
  const uses = [...new Set([...before.uses, ...step.uses])].filter((other) => !(other in delegates));
  const parent = { ...before, inline: isLeaf ? before.inline : step.inline, covers, uses, delegates };
  const pending = { [id]: parent, ...children };
  const problems = checkComponents(readerWith(draft, pending), Object.keys(pending)).map(({ message }) => message);
  problems.push(...takenPaths(Object.values(children), draft.get("shared").files));
  if (problems.length > 0) return problems;

  const depth = draft.get("work", id).depth + 1;
  define(draft, id, parent);
  draft.transition(id, { type: "splitEnded" });
  for (const { id: child, split, kind } of step.children) {
    define(draft, child, children[child] as Component, { depth });
    if (split && kind !== "types" && depth + 1 < LIMITS.decompositionDepth) requestSplit(draft, child, depth);
  }
  return [];
}
