import type { Review, TaskKind, TaskResult, VerifyResult } from "@planmesh/contracts";
import { canonical } from "@planmesh/contracts/hash";
import type { Draft } from "./draft.ts";
import { inputsNow, outdated, suiteKey } from "./freshness.ts";
import { accuse, askPlanner, type Fault, followDiagnosis, mayReplan, orderFix, repair, stop } from "./repair.ts";
import type { Accusation } from "./state.ts";

const MAX_UNUSABLE_REVIEWS = 2;
const MESSAGE_CHARACTERS = 400;

const BLAME_OF: Partial<Record<VerifyResult["outcome"], Fault["blame"]>> = {
  "code-refused": "code",
  "tests-refused": "tests",
  "contract-refused": "contract",
};

export function onWritten(draft: Draft, id: string, result: Extract<TaskResult, { kind: "code" | "tests" }>): void {
  const { kind: side, files, diff, strongerAvailable } = result;
  const { [side]: before, fixes, rounds } = draft.get("progress", id);
  const unchanged = canonical(files) === canonical(before?.files);
  const author = !before || before.author === "model" ? "model" : unchanged ? before.author : "both";
  const inputs = inputsNow(draft, id, side);
  draft.advance(id, { [side]: { author, files, inputs }, fixes: { ...fixes, [side]: undefined } });
  if (strongerAvailable !== draft.steering.strongerAvailable) draft.steer({ strongerAvailable });
  draft.emit(`${side}.written`, { component: id, round: rounds[side] ?? 0, files, diff });
}

/** No test that follows the contract fails, so the code is not at fault. */
function acquit(draft: Draft, id: string, accusation: Accusation): void {
  const { by, reports } = accusation;
  const { root } = draft.plan;
  if (by === "dependents") {
    const verdict = "No test that follows this component's contract shows the fault, so the contracts must disagree.";
    if (mayReplan(draft, id)) askPlanner(draft, id, "contract", [...reports, verdict]);
  } else if (id !== root && !draft.get("contract", root).owner) {
    accuse(draft, root, "user", reports);
  } else if (
    draft.ids("contract").some((other) => draft.get("progress", other).rounds.code) ||
    outdated(draft, id, "code").length > 0
  ) {
    draft.emit("warning.raised", { message: `No test failed on the old code for this report: ${reports.join(" ")}` });
  } else {
    const advice = "Report it again with the exact input, what happens and what should.";
    draft.advance(id, { accusation, failed: `No test reproduces the reported bug: ${reports.join(" ")}\n${advice}` });
  }
}

export function onVerified(draft: Draft, id: string, key: string, result: VerifyResult): void {
  const { outcome, account, docs, warnings } = result;
  const tests = result.tests.map((test) => ({ ...test, message: test.message?.slice(0, MESSAGE_CHARACTERS) }));
  draft.emit("tests.ran", { component: id, outcome, tests, account, warnings });
  const suite = result.suite && { ...result.suite, key: suiteKey(draft, id) };
  draft.advance(id, { warnings, ...(suite && { suite }) });
  const { accusation, best, code, tests: written } = draft.get("progress", id);

  if (outcome === "passed") {
    draft.advance(id, { passedKey: key, failure: undefined, accusation: undefined, best: undefined });
    if (accusation) acquit(draft, id, accusation);
    return;
  }
  const passed = tests.filter(({ status }) => status === "passed").length;
  if (suite && passed >= (best?.passed ?? 0)) draft.advance(id, { best: { code, tests: written, suite, passed } });
  if (accusation && outcome !== "tests-refused") {
    draft.advance(id, { accusation: undefined });
    orderFix(draft, id, "code", { reasons: accusation.reports, failure: account, docs });
    return;
  }
  const failedFiles = [...new Set(tests.filter(({ status }) => status === "failed").map(({ file }) => file))];
  repair(draft, id, { account, docs, failedFiles, blame: BLAME_OF[outcome] });
}

export function onReviewed(draft: Draft, id: string, key: string, { verdict, findings }: Review): void {
  draft.emit("code.reviewed", { component: id, verdict, findings });
  if (verdict === "accept") draft.advance(id, { reviewedKey: key });
  else askPlanner(draft, id, "rejected", findings);
}

/** The model gave nothing that could be used, or a person dropped the task's dead letter. */
export function onUnusable(draft: Draft, id: string, kind: TaskKind, reason: string): void {
  const { unusableReviews } = draft.get("progress", id);
  if (kind === "code" || kind === "tests") {
    repair(draft, id, { account: `No reply could be used for its ${kind}: ${reason}`, blame: kind });
  } else if (kind === "diagnose") {
    followDiagnosis(draft, id, { blame: "code", diagnosis: "Find the cause of the failure and fix it." });
  } else if (kind === "review" && unusableReviews + 1 < MAX_UNUSABLE_REVIEWS) {
    draft.advance(id, { unusableReviews: unusableReviews + 1 });
  } else {
    stop(draft, id, `Its ${kind} task gave no result.`, reason);
  }
}
