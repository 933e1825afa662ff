import type { Manifest, VerifyOutcome } from "@planmesh/contracts";
import type { Draft } from "./draft.ts";
import { stepOf, stepsOf } from "./steps.ts";

// Code that went back to its writer for its shape has two drafts. Before any repair is paid for, the first is tested
// too, so that shape alone fails no working code. If both fail, the better shaped one is repaired.

const OF_THE_CODE: readonly VerifyOutcome[] = ["failed", "timed-out", "code-refused"];

function swap(draft: Draft, id: string): boolean {
  const { code, spare } = draft.get("work", id);
  if (!code || !spare) return false;
  const isAsWritten = (files: Manifest): boolean =>
    Object.entries(files).every(([path, hash]) => draft.get("change").code[path] === hash);
  if (stepOf(draft, id)) {
    // A later step has built on it.
    if (!isAsWritten(code.files)) return false;
    draft.patch("change", "", { code: { ...draft.get("change").code, ...spare.files } });
  }
  const other = spare.isShaped ? undefined : { files: code.files, isShaped: true };
  draft.patchWork(id, { code: { ...code, files: spare.files }, spare: other });
  return true;
}

/** True if another draft is to be tested, in place of acting on this outcome. */
export function triesOtherDraft(draft: Draft, tested: string, outcome: VerifyOutcome): boolean {
  const ids = stepOf(draft, tested) ? stepsOf(draft).map(({ id }) => id) : [tested];
  const having = ids.filter((id) => draft.get("work", id).spare);
  if (OF_THE_CODE.includes(outcome)) return having.filter((id) => swap(draft, id)).length > 0;
  for (const id of outcome === "passed" ? having : []) {
    if (draft.get("work", id).spare?.isShaped) {
      const message = `The code of ${id} stays over the limits, since its simpler draft did not pass.`;
      draft.emit("warning.raised", { component: id, message });
    }
    draft.patchWork(id, { spare: undefined });
  }
  return false;
}
