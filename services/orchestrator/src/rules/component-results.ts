import type { Review, TaskKind, TaskResult, VerifyResult } from "@planmesh/contracts";
import { canonical } from "@planmesh/contracts/hash";
import { onBugNotReproduced } from "./bug-reports.ts";
import type { Draft } from "./draft.ts";
import { flakinessOf, noteFailures } from "./flaky.ts";
import { faultsKey, inputsNow, isNew, suiteKey } from "./freshness.ts";
import { bugOf } from "./lifecycle.ts";
import { BLAME_OF, followDiagnosis, repair } from "./repair.ts";
import { giveUp, requestFix, requestReplan } from "./requests.ts";
import { triesOtherDraft } from "./spare-drafts.ts";
import { pathsIn, stepOf } from "./steps.ts";

const MAX_UNUSABLE_REVIEWS = 2;
const MESSAGE_CHARACTERS = 400;

export function onWritten(draft: Draft, id: string, result: Extract<TaskResult, { kind: "code" | "tests" }>): void {
  const { kind: side, files, removed = [], diff, strongerAvailable } = result;
  const before = draft.get("work", id)[side];
  const step = stepOf(draft, id);
  if (step) {
    const written = [...Object.entries(files), ...removed.map((path) => [path, null] as const)];
    const own = written.filter(([path]) => pathsIn(step, side).includes(path));
    draft.patch("change", "", { [side]: { ...draft.get("change")[side], ...Object.fromEntries(own) } });
  }
  const unchanged = canonical(files) === canonical(before?.files);
  const author = !before || before.author === "model" ? "model" : unchanged ? before.author : "both";
  draft.patchWork(id, { [side]: { author, files, inputs: inputsNow(draft, id, side) } });
  if (side === "code")
    draft.patchWork(id, { spare: result.firstDraft && { files: result.firstDraft, isShaped: false } });
  draft.transition(id, { type: "written", side });
  if (strongerAvailable !== draft.workflow.strongerAvailable) draft.patchWorkflow({ strongerAvailable });
  const round = draft.get("schedule", id).rounds[side] ?? 0;
  draft.emit(`${side}.written`, { component: id, round, files, removed: result.removed, diff });
}

export function onVerified(draft: Draft, id: string, key: string, result: VerifyResult): void {
  const { outcome, account: details, docs, warnings } = result;
  const tests = result.tests.map((test) => ({ ...test, message: test.message?.slice(0, MESSAGE_CHARACTERS) }));
  draft.emit("tests.ran", { ...result, component: id, tests });
  const suite = result.suite && { ...result.suite, key: suiteKey(draft, id) };
  draft.patchWork(id, { warnings, unchecked: result.unchecked, ...(suite && { suite }) });
  if (triesOtherDraft(draft, id, outcome)) return;
  const bug = bugOf(draft.get("state", id));

  const flaky = outcome === "passed" ? flakinessOf(draft, id, key) : undefined;
  if (outcome === "failed") noteFailures(draft, id, key, tests, !isNew(draft, id, "tests"));
  if (flaky?.blocks) {
    repair(draft, id, { details: flaky.message, blame: "tests" });
    return;
  }
  if (outcome === "passed") {
    const planted = { planted: 0, caught: 0, survivors: [], ...result.faults, key: faultsKey(draft, id) };
    const isPlanted = draft.get("work", id).faults?.key === planted.key;
    draft.patchWork(id, {
      passedKey: key,
      ...(flaky && { warnings: [...warnings, flaky.message] }),
      ...(!isPlanted && { faults: planted }),
    });
    draft.patch("attempts", id, { best: undefined });
    if (bug) onBugNotReproduced(draft, id, bug);
    return;
  }
  const passed = tests.filter(({ status }) => status === "passed").length;
  const { code, tests: written } = draft.get("work", id);
  if (suite && passed >= (draft.get("attempts", id).best?.passed ?? 0))
    draft.patch("attempts", id, { best: { code, tests: written, suite, passed } });
  if (bug && outcome !== "tests-refused") {
    draft.transition(id, { type: "bugTested" });
    requestFix(draft, id, "code", { reasons: bug.reports, failure: details, docs });
    return;
  }
  const failedFiles = [...new Set(tests.filter(({ status }) => status === "failed").map(({ file }) => file))];
  repair(draft, id, { details, docs, failedFiles, blame: BLAME_OF[outcome] });
}

export function onReviewed(draft: Draft, id: string, key: string, { verdict, findings, unmet }: Review): void {
  draft.emit("code.reviewed", { component: id, verdict, findings, unmet });
  if (verdict === "accept") draft.patchWork(id, { reviewedKey: key, unmet });
  else requestReplan(draft, id, "rejected", findings);
}

/** The model gave nothing that could be used, or a person dropped the task's dead letter. */
export function onUnusable(draft: Draft, id: string, kind: TaskKind, reason: string): void {
  const { unusableReviews } = draft.get("attempts", id);
  if (kind === "code" || kind === "tests") {
    repair(draft, id, { details: `No reply could be used for its ${kind}: ${reason}`, blame: kind });
  } else if (kind === "diagnose") {
    followDiagnosis(draft, id, { blame: "code", diagnosis: "Find the cause of the failure and fix it." });
  } else if (kind === "review" && unusableReviews + 1 < MAX_UNUSABLE_REVIEWS) {
    draft.patch("attempts", id, { unusableReviews: unusableReviews + 1 });
  } else {
    giveUp(draft, id, `Its ${kind} task gave no result.`, reason);
  }
}
