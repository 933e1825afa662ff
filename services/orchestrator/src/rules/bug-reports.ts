import type { Draft } from "./draft.ts";
import { outdated } from "./freshness.ts";
import { type BugReport, bugOf } from "./lifecycle.ts";
import { mayReplan, requestFix, requestReplan } from "./requests.ts";

const ADD_A_TEST =
  "Its code is reported to break its contract. Keep every test, and add one that follows the contract and shows " +
  "the fault. If the contract does not promise what the report expects, change nothing.";

/** A reported bug gets a failing test before the code is touched. */
export function reportBug(draft: Draft, id: string, by: BugReport["by"], added: string[]): void {
  const keep = outdated(draft, id, "tests").length > 0 ? [] : (draft.get("work", id).suite?.names ?? []);
  const reports = [...(bugOf(draft.get("state", id))?.reports ?? []), ...added];
  draft.patchWork(id, { passedKey: undefined });
  draft.transition(id, { type: "bugReported", bug: { by, reports, keep } });
  requestFix(draft, id, "tests", { reasons: [[ADD_A_TEST, ...reports.map((text) => `Report: ${text}`)].join("\n")] });
}

/** No test that follows the contract fails, so the code is not at fault. */
export function onBugNotReproduced(draft: Draft, id: string, { by, reports }: BugReport): void {
  const { root } = draft.plan;
  const rootMayShowIt = id !== root && !draft.get("contract", root).owner;
  const codeChanges = (): boolean =>
    draft.ids("contract").some((other) => draft.get("schedule", other).rounds.code) ||
    outdated(draft, id, "code").length > 0;
  if (by === "user" && !rootMayShowIt && !codeChanges()) {
    const advice = "Report it again with the exact input, what happens and what should.";
    const reason = `No test reproduces the reported bug: ${reports.join(" ")}\n${advice}`;
    draft.transition(id, { type: "gaveUp", reason });
    return;
  }
  draft.transition(id, { type: "bugTested" });
  if (by === "dependents") {
    const verdict = "No test that follows this component's contract shows the fault, so the contracts must disagree.";
    if (mayReplan(draft, id)) requestReplan(draft, id, "contract", [...reports, verdict]);
  } else if (rootMayShowIt) reportBug(draft, root, "user", reports);
  else
    draft.emit("warning.raised", { message: `No test failed on the old code for this report: ${reports.join(" ")}` });
}
