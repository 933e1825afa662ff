import type { BaselineResult, NamedStep, ProveResult, Review, SurveyResult } from "@planmesh/contracts";
import type { Draft } from "./draft.ts";
import { fail } from "./ending.ts";
import { askForExamples } from "./examples.ts";
import { flakinessOf, noteFailures } from "./flaky.ts";
import { BLAME_OF, repair } from "./repair.ts";
import { requestReplan } from "./requests.ts";
import { triesOtherDraft } from "./spare-drafts.ts";
import { hasGraph, stepNamedIn, stepsOf } from "./steps.ts";
import { beginSimplifying, tidyingOf } from "./tidying.ts";
import { baseOf } from "./visibility.ts";

/** A built project may still be changed through its graph, so its problems wait until there are steps. */
export function onSurveyed(draft: Draft, { map, ecosystem, commands, problems }: SurveyResult): void {
  const { submission } = draft.get("source");
  if (problems.length > 0 && !hasGraph(draft)) fail(draft, problems.join("\n"), "input");
  else {
    const repository = { base: baseOf(draft), map, ecosystem, commands, history: submission.history ?? [] };
    draft.patchWorkflow({ repository });
    const tidy = tidyingOf(draft);
    if (tidy?.action === "simplify") beginSimplifying(draft, tidy);
    for (const { id } of stepsOf(draft)) draft.touched.add(id);
  }
}

export function onBaseline(draft: Draft, { results, passed, failed, problems }: BaselineResult): void {
  if (problems.length > 0) fail(draft, problems.join("\n"), "input");
  else {
    draft.patchWorkflow({ baseline: results });
    draft.emit("baseline.ran", { passed, failed });
    for (const { id } of stepsOf(draft)) draft.touched.add(id);
  }
}

export function onProved(draft: Draft, id: string, key: string, result: ProveResult): void {
  const { outcome, account: details, warnings, derived, evidence, imports, declares, step, oldTestsFail } = result;
  draft.emit("tests.ran", { ...result, faults: evidence?.faults, component: id });
  draft.patch("change", "", { derived, evidence, imports, declares });
  if (result.screenshot) draft.patchWorkflow({ screenshot: result.screenshot });
  if (triesOtherDraft(draft, id, outcome)) return;
  const flaky = outcome === "passed" ? flakinessOf(draft, id, key) : undefined;
  if (outcome === "failed") noteFailures(draft, id, key, result.tests, oldTestsFail ?? false);
  const tester = stepNamedIn(draft, "", "tests")?.id;
  const objection = flaky?.blocks ? flaky.message : askForExamples(draft, tester !== undefined, result.untested);
  if (objection && tester) {
    repair(draft, id, { details: objection, blame: "tests", writer: tester });
    return;
  }
  if (outcome === "passed") {
    const names = evidence?.newTests ?? [];
    draft.patchWork(id, {
      warnings: [...warnings, ...(flaky ? [flaky.message] : [])],
      passedKey: key,
      suite: { names, evidence: names, key },
    });
    return;
  }
  const failedFiles = [...new Set(result.tests.filter(({ status }) => status === "failed").map(({ file }) => file))];
  repair(draft, id, { details, failedFiles, oldTestsFail, blame: BLAME_OF[outcome], writer: step });
}

/** Each finding starts with the path at fault. One that no step may write takes a new plan. */
export function onChangeReviewed(draft: Draft, id: string, key: string, review: Review): void {
  const { verdict, findings, unmet = [] } = review;
  draft.emit("code.reviewed", { component: id, ...review });
  if (verdict === "accept") {
    draft.patch("change", "", { unmet });
    draft.patchWork(id, { reviewedKey: key });
    return;
  }
  const named = findings.flatMap((finding) => /^`?([^\s:`]+[./][^\s:`]+)`?:/.exec(finding)?.[1] ?? []);
  const within = (paths: (step: NamedStep) => string[]): string[] =>
    named.filter((path) => stepsOf(draft).some((step) => paths(step).includes(path)));
  const [ofCode, ofTests] = [within(({ files }) => files), within(({ tests }) => tests)];
  if (ofCode.length + ofTests.length < named.length) requestReplan(draft, id, "rejected", findings);
  else {
    const blame = ofTests.length === findings.length ? "tests" : "code";
    const details = `The reviewer rejects the change.\n${findings.join("\n")}`;
    repair(draft, id, { details, blame, writer: stepNamedIn(draft, named.join(" "), blame)?.id });
  }
}
