import { examplesIn } from "@planmesh/text";
import type { Draft } from "./draft.ts";
import { isNew } from "./freshness.ts";

/** The examples of the request that this run's tests are written for. */
export function examplesOf(draft: Draft): string[] {
  const { change } = draft.get("source").submission;
  if (change) return draft.workflow.phase === "catching-up" ? [] : examplesIn(change.text);
  return draft.plan.changes.length === 0 && isNew(draft, draft.plan.root, "tests")
    ? examplesIn(draft.plan.request)
    : [];
}

/**
 * What to tell a test writer of examples that no test holds. That is said once in a run, since code knows an example only
 * by its form. After that, or with no writer to tell, they warn.
 */
export function askForExamples(draft: Draft, hasWriter: boolean, untested: readonly string[] = []): string | undefined {
  if (untested.length === 0) return undefined;
  if (hasWriter && !draft.workflow.askedForExamples && !draft.workflow.onlyWarns) {
    draft.patchWorkflow({ askedForExamples: true });
    return `Add a test for each of these examples of the user's, with its very values:\n${untested.join("\n")}`;
  }
  for (const example of untested) draft.emit("warning.raised", { message: `No test holds your example ${example}` });
  return undefined;
}
