import { Component, GRAPH_VERSION, type NamedStep, Plan, type StepPlan } from "@planmesh/contracts";
import { fingerprint } from "@planmesh/contracts/hash";
import { fileClaim } from "@planmesh/graph";
import { kindOfPath, mayHoldTests } from "@planmesh/targets";
import type { Draft } from "./draft.ts";
import { define, remove, setPlan } from "./graph-state.ts";
import { requestFix } from "./requests.ts";
import type { Change } from "./state.ts";
import { stepOf, stepsOf, withoutPaths } from "./steps.ts";

/** Tidying adds no revision, so only the name of its step keeps one job's recorded replies from another's. */
export function nameSteps(draft: Draft, { steps }: StepPlan): NamedStep[] {
  const { tidy, change } = draft.get("source").submission;
  return steps.map((step, index) => {
    let id = tidy ? `tidy-${fingerprint(change?.text).slice(0, 6)}` : `step-${index + 1}`;
    while (draft.contract(id) && !stepOf(draft, id)) id += "a";
    return { ...step, id };
  });
}

/** The planner is told the same, but what may be written is not left to a worker. */
export function problemsOfSteps(draft: Draft, { steps }: StepPlan): string[] {
  const code = steps.flatMap(({ files }) => files);
  const tests = steps.flatMap((step) => step.tests);
  const untested = steps.filter(({ tests: own, refactoring }) => own.length === 0 && !refactoring);
  return [
    ...[...code, ...tests]
      .filter((path) => kindOfPath(path) === "lock" || /^planmesh\.(yaml|lock)$/.test(path))
      .map((path) => `${path} is not a model's to write. Leave it out.`),
    ...[...code, ...tests]
      .filter((path) => draft.contract(draft.find("claim", fileClaim(path)) ?? "")?.owner === "user")
      .map((path) => `${path} is the user's own, and can't be changed. Work around it.`),
    ...tests
      .filter((path) => code.includes(path) && !mayHoldTests(path))
      .map((path) => `${path} is both code and tests. Choose one.`),
    ...untested
      .flatMap(({ files }) => files.filter((path) => kindOfPath(path) === "source"))
      .map((path) => `The step that changes ${path} needs "tests", or "refactoring": true if no behaviour changes.`),
  ];
}

/** A repository that Planmesh did not build has no plan but its name and its house rules. */
function planFor(draft: Draft, root: string): Plan {
  const { submission, settings } = draft.get("source");
  const target = draft.workflow.repository?.ecosystem;
  const bare = Plan.parse({ version: GRAPH_VERSION, name: "repository", target, root });
  return { ...bare, ...settings, name: settings?.name ?? Plan.shape.name.safeParse(submission.name).data ?? bare.name };
}

export function beginSteps(
  draft: Draft,
  plan: StepPlan,
  work: Pick<Change, "code" | "tests"> = { code: {}, tests: {} },
): void {
  const steps = nameSteps(draft, plan);
  for (const { id } of stepsOf(draft)) remove(draft, id);
  draft.set("change", "", { plan: { ...plan, steps }, ...work, derived: {}, unmet: [] });
  draft.patchWorkflow({ phase: "editing" });
  if (!draft.find("plan")) setPlan(draft, planFor(draft, (steps[0] as NamedStep).id), {});
  for (const { id, intent, files, tests } of steps)
    define(draft, id, Component.parse({ purpose: intent, files, tests: tests[0] }));
}

/** Puts new steps in place of those that were tried. What those wrote stays, and is the first step's if no other's. */
export function replanSteps(draft: Draft, id: string, plan: StepPlan): string[] {
  const { findings } = draft.stateOf(id, "replanning").replan;
  const before = draft.get("change");
  const [codePaths, testPaths] = [plan.steps.flatMap(({ files }) => files), plan.steps.flatMap(({ tests }) => tests)];
  const exclusive = (paths: string[]): string[] => paths.filter((path) => !mayHoldTests(path));
  const work = {
    code: withoutPaths(before.code, exclusive(testPaths)),
    tests: withoutPaths(before.tests, exclusive(codePaths)),
  };
  const steps = plan.steps.with(0, {
    ...(plan.steps[0] as NamedStep),
    files: [...(plan.steps[0]?.files ?? []), ...Object.keys(withoutPaths(work.code, codePaths))],
    tests: [...(plan.steps[0]?.tests ?? []), ...Object.keys(withoutPaths(work.tests, testPaths))],
  });
  const problems = problemsOfSteps(draft, { ...plan, steps });
  if (problems.length > 0) return problems;

  // Tries and rounds go on from where they were, so a change can't be planned again for ever.
  const attempts = draft.get("attempts", id);
  const rounds = new Map(stepsOf(draft).map((step) => [step.id, draft.get("schedule", step.id).rounds]));
  draft.emit("component.replanned", { component: id, summary: plan.summary });
  beginSteps(draft, { ...plan, steps }, work);
  for (const step of stepsOf(draft)) {
    draft.set("attempts", step.id, attempts);
    draft.patch("schedule", step.id, { rounds: rounds.get(step.id) ?? {} });
    // The findings may quote the code, so the test writer has only the new plan to go by.
    requestFix(draft, step.id, "code", { reasons: findings });
  }
  return [];
}
