import { GRAPH_FILE, LIMITS, LOCK_FILE, ProjectPath, Step, StepPlan } from "@planmesh/contracts";
import type { FileTree } from "@planmesh/prompts";
import { kindOfPath, mayHoldTests } from "@planmesh/targets";
import { z } from "zod";

const Paths = z.array(ProjectPath).max(LIMITS.filesPerStep);

/** A step as a model writes it. One with only tests has those as its files, and so a single writer. */
const StepReply = z
  .object({
    intent: Step.shape.intent,
    files: Paths.default([]),
    tests: z.union([ProjectPath, Paths]).nullish(),
    refactoring: Step.shape.refactoring,
  })
  .transform(({ tests: given, ...step }): Step => {
    const [files, tests] = [[...new Set(step.files)], [...new Set([given ?? []].flat())]];
    const onlyTests = files.every((path) => tests.includes(path) && kindOfPath(path) !== "source");
    return onlyTests ? { ...step, files: tests, tests: [] } : { ...step, files, tests };
  });

export const StepsReply = StepPlan.extend({ steps: z.array(StepReply).min(1).max(LIMITS.steps) });

/** Why the steps can't be taken, each with what to do instead. */
export function stepProblems(steps: readonly Step[], tree: FileTree): string[] {
  const code = new Set(steps.flatMap(({ files }) => files));
  const tests = new Set(steps.flatMap((step) => step.tests));
  const all = [...new Set([...code, ...tests])];
  const existing = tree.paths;
  const ofPaths = all.flatMap((path) => {
    if (path === GRAPH_FILE || path === LOCK_FILE) return [`${path} is Planmesh's to write. Leave it out.`];
    if (kindOfPath(path) === "lock") return [`${path} is a lock file, and follows its manifest. Leave it out.`];
    if (existing.some((other) => other.startsWith(`${path}/`))) return [`${path} is a folder. List its files.`];
    return code.has(path) && tests.has(path) && !mayHoldTests(path)
      ? [
          `${path} is under both "files" and "tests", which have different writers. Put the tests in a file of their own.`,
        ]
      : [];
  });
  const ofSteps = steps.flatMap(({ files, tests, refactoring }, index) => {
    if (files.length === 0) return [`steps.${index} has no files.`];
    const source = files.find((path) => kindOfPath(path) === "source");
    return source && tests.length === 0 && !refactoring
      ? [`steps.${index} changes ${source}, so it needs "tests"; or "refactoring": true, if no behaviour changes.`]
      : [];
  });
  return [...ofPaths, ...ofSteps];
}
