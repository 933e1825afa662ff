import type { TestResult } from "@planmesh/contracts";
import type { Draft } from "./draft.ts";

const NAMES_KEPT = 5;

/** Remembers which tests failed on the files that `key` stands for. */
export function noteFailures(
  draft: Draft,
  id: string,
  key: string,
  tests: readonly TestResult[],
  areOld: boolean,
): void {
  const names = tests.filter(({ status }) => status === "failed").map(({ name }) => name);
  if (names.length === 0) return;
  const { failedOn } = draft.get("attempts", id);
  draft.patch("attempts", id, { failedOn: { ...failedOn, [key]: { names: names.slice(0, NAMES_KEPT), areOld } } });
}

/** For a pass on files that have also failed: what to say of it, and whether that stops the pass from counting. */
export function flakinessOf(draft: Draft, id: string, key: string): { message: string; blocks: boolean } | undefined {
  const failed = draft.get("attempts", id).failedOn?.[key];
  if (!failed) return undefined;
  const seen = `These tests have both failed and passed on the same files: ${failed.names.join(", ")}.`;
  const blocks = !failed.areOld && !draft.workflow.onlyWarns;
  return {
    message: blocks ? `${seen} Make them independent of chance, the clock, their order and other tests.` : seen,
    blocks,
  };
}
