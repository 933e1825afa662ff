import { posix } from "node:path";
import {
  type Manifest,
  type Overlay,
  type SplitResult,
  type SplitTask,
  type Step,
  shapeLimitsOf,
  type Tidy,
} from "@planmesh/contracts";
import { fileClaim, idFor } from "@planmesh/graph";
import { listed } from "./commit-message.ts";
import type { Draft } from "./draft.ts";
import { fail } from "./ending.ts";
import { hasEnded } from "./status.ts";
import { beginSteps, problemsOfSteps } from "./step-planning.ts";
import { stepsOf } from "./steps.ts";
import { treeFor } from "./visibility.ts";

// Tidying is a change of one step, a refactoring, that needs no planner. A split needs no writer or reviewer either.

const REPAIRS = 2;

export const tidyingOf = (draft: Draft): Tidy | undefined => draft.get("source").submission.tidy;

export function splitInput(draft: Draft): SplitTask {
  const module = tidyingOf(draft)?.files[0] as string;
  const plan = draft.find("plan")?.plan;
  const id = draft.find("claim", fileClaim(module));
  const contract = id === undefined ? undefined : draft.contract(id);
  const { evidence = [], names = [] } = (id && draft.get("work", id).suite) || {};
  const tests = contract?.files[0] === module ? contract.tests : undefined;
  return {
    kind: "split",
    sees: treeFor(draft, "split", undefined),
    map: draft.workflow.repository?.map as string,
    module,
    name: id ?? idFor(module, {}),
    limits: shapeLimitsOf(plan ?? draft.get("source").settings),
    built: plan && { target: plan.target, tests, evidence: contract?.owner ? names : evidence },
  };
}

/** Gives the step's id, or fails the run. */
function begin(
  draft: Draft,
  summary: string,
  step: Omit<Step, "refactoring">,
  work?: Record<"code" | "tests", Overlay>,
): string | undefined {
  const plan = { summary, steps: [{ ...step, refactoring: true }], retires: [], assumptions: [], unmet: [] };
  const problems = problemsOfSteps(draft, plan);
  if (problems.length > 0) fail(draft, problems.join("\n"), "input");
  else beginSteps(draft, plan, work);
  return stepsOf(draft)[0]?.id;
}

export function beginSimplifying(draft: Draft, { files }: Tidy): void {
  const intent = draft.get("source").submission.change?.text as string;
  begin(draft, `Simplify ${files[0]}`, { intent, files, tests: [] });
}

export function onSplit(draft: Draft, { parts, code, tests }: SplitResult): void {
  const module = tidyingOf(draft)?.files[0] as string;
  const summary = `Split ${parts.map(({ file }) => posix.parse(file).name).join(", ")} out of ${posix.basename(module)}`;
  const intent = listed(
    `These parts of ${module} are moved as they were:`,
    parts.map(({ file, purpose }) => `${file}: ${purpose}`),
  );
  const id = begin(draft, summary, { intent, files: Object.keys(code), tests: Object.keys(tests) }, { code, tests });
  if (id === undefined) return;
  const written = (files: Manifest) => ({ author: "model" as const, files, inputs: {} });
  draft.patchWork(id, { code: written(code), tests: written(tests) });
  draft.patch("change", "", { parts });
}

/** Tidying is worth few repairs and no new plan, and a split none. True if this fault ends the run. */
export function endsTidying(draft: Draft, details: string, repairs = REPAIRS): boolean {
  const tidy = tidyingOf(draft);
  if (!tidy || (tidy.action === "simplify" && repairs < REPAIRS)) return false;
  if (!hasEnded(draft.run)) fail(draft, `${tidy.files[0]} is left as it was.\n${details}`);
  return true;
}
