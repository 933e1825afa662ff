import {
  type EventData,
  GRAPH_FILE,
  LOCK_FILE,
  type Manifest,
  type Report,
  type RequirementEvidence,
  type RunResult,
} from "@planmesh/contracts";
import { canonical } from "@planmesh/contracts/hash";
import { type Built, buildReport, makeLock, renderGraph, renderLock, type Written, withChange } from "@planmesh/graph";
import { profileOf } from "@planmesh/targets";
import { openSource } from "@planmesh/text";
import { commitMessage, listed } from "./commit-message.ts";
import type { Draft } from "./draft.ts";
import { faultsKey, hasReview, isPrepared, suiteKey } from "./freshness.ts";
import { currentFiles, graphOf } from "./graph-state.ts";
import { offer } from "./holds.ts";
import { readmeOf } from "./readme.ts";
import { closeTask } from "./schedule.ts";

const REASON_CHARACTERS = 20_000;

function builtOf(draft: Draft, id: string): Built {
  const work = draft.get("work", id);
  const written = (side: "code" | "tests"): Written | undefined =>
    work[side] && { ...work[side], files: currentFiles(draft, id, side) };
  const { key, ...suite } = work.suite ?? { key: "", names: [], evidence: [] };
  return {
    code: written("code"),
    tests: written("tests"),
    suite:
      key === suiteKey(draft, id) ? { names: suite.names.toSorted(), evidence: suite.evidence.toSorted() } : undefined,
    passed: draft.get("rollup", id).sound && !work.unchecked,
    reviewed: hasReview(draft, id),
    faults:
      work.faults?.planted && work.faults.key === faultsKey(draft, id)
        ? { planted: work.faults.planted, caught: work.faults.caught }
        : undefined,
    warnings: work.warnings.length > 0 ? work.warnings : undefined,
  };
}

function allBuilt(draft: Draft): [string, Built][] {
  return draft.ids("contract").map((id) => [id, builtOf(draft, id)]);
}

/** Each step stands for a requirement. */
function reportOfSteps(draft: Draft): Report {
  const { plan, evidence } = draft.get("change");
  const { install, test = "" } = draft.workflow.repository?.commands ?? {};
  const verified = draft.run.result?.verified ?? false;
  const requirements = plan.steps.map(({ id, intent, tests: files }): RequirementEvidence => {
    const tests = files.flatMap((file) =>
      (evidence?.newTests ?? [])
        .filter((label) => label.startsWith(`${file}: `))
        .map((label) => ({ file, name: label.slice(file.length + 2), passed: true })),
    );
    const status = !verified ? "unverified" : tests.length > 0 ? "tested" : "reviewed";
    return { id, text: intent, status, owners: [{ component: id, tests }] };
  });
  return {
    name: draft.plan.name,
    verified,
    requirements,
    assumptions: plan.assumptions,
    unmet: draft.run.result?.unmet,
    faults: evidence?.faults,
    acceptance: [],
    warnings: plan.steps.flatMap(({ id }) => draft.get("work", id).warnings),
    commands: { install: install ? [install] : [], test },
    spending: draft.run.spending,
  };
}

export function reportOf(draft: Draft): Report {
  const { result, spending } = draft.run;
  const { screenshot, unchecked } = result ?? {};
  if (draft.workflow.phase === "editing") return { ...reportOfSteps(draft), screenshot };
  const report = buildReport({
    graph: { ...graphOf(draft), unmet: result?.unmet },
    built: new Map(allBuilt(draft)),
    verified: result?.verified ?? false,
    spending,
  });
  return { ...report, screenshot, unchecked };
}

/** The file keeps its encoding and line ends, unless that encoding lacks one of the user's new words. */
export function storeGraph(draft: Draft, text: string): string {
  const { graphBytes } = draft.get("source");
  try {
    return draft.store(graphBytes ? openSource(Buffer.from(graphBytes, "base64"), GRAPH_FILE).withText(text) : text);
  } catch {
    return draft.store(text);
  }
}

function snapshot(draft: Draft, verified: boolean): Manifest {
  const source = draft.get("source");
  if (draft.workflow.phase === "editing") {
    const { graphText: earlier, submission } = source;
    const kept = earlier &&
      !submission.tidy && { [GRAPH_FILE]: storeGraph(draft, withChange(earlier, submission.change?.text ?? "")) };
    return { ...changedFiles(draft), ...kept };
  }
  const text = renderGraph({ ...graphOf(draft), unmet: unmetOf(draft) }, source.graphText);
  const graph = { [GRAPH_FILE]: (text === source.graphText && source.files[GRAPH_FILE]) || storeGraph(draft, text) };
  if (draft.run.kind === "plan") return { ...source.files, ...graph };
  const { files: shared, environment } = draft.get("shared");
  const owned: Manifest = Object.assign(
    {},
    ...draft.ids("contract").map((id) => currentFiles(draft, id, "code", "tests")),
  );
  const support = profileOf(draft.plan.target)
    .supportFiles(Object.keys(owned))
    .map((path) => [path, draft.store("")]);
  const lock = makeLock(
    Object.fromEntries(allBuilt(draft)),
    environment,
    verified && !draft.workflow.unchecked ? "verified" : "partial",
    source.lock,
  );
  const sameLock = canonical(lock) === canonical({ ...source.lock, planned: undefined }) && source.files[LOCK_FILE];
  const { packages = [], devPackages = [] } = (isPrepared(draft) ? draft.plan : source.packages) ?? {};
  const planned = packages.length + devPackages.length > 0 ? { packages, devPackages } : undefined;
  return {
    ...Object.fromEntries(support),
    ...shared,
    ...owned,
    ...readmeOf(draft),
    ...graph,
    [LOCK_FILE]: sameLock || draft.store(renderLock({ ...lock, planned })),
  };
}

/** The snapshot that the run found, with what its steps have written. */
export function changedFiles(draft: Draft): Manifest {
  const { code, tests, derived } = draft.get("change");
  const entries = Object.entries({ ...draft.get("source").files, ...code, ...tests, ...derived });
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== null));
}

/** What the user asked for and does not get, as the plan and the reviews have it. */
function unmetOf(draft: Draft): string[] {
  const reviewed = draft.ids("contract").flatMap((id) => draft.get("work", id).unmet ?? []);
  return [...new Set([...(draft.plan.unmet ?? []), ...(draft.find("change")?.unmet ?? []), ...reviewed])];
}

function resultOf(draft: Draft, verified: boolean, testsPassed: number, prefix = ""): RunResult {
  const { evidence } = draft.find("change") ?? {};
  const unmet = draft.get("source").submission.tidy ? [] : unmetOf(draft);
  const [subject = "", ...body] = draft.workflow.summary;
  return {
    name: draft.plan.name,
    source: draft.get("source").submission.files,
    files: draft.store(canonical(snapshot(draft, verified))),
    verified,
    testsPassed,
    commitMessage: commitMessage([subject, listed("Asked for, and not done:", unmet), ...body], prefix),
    evidence,
    unmet: unmet.length > 0 ? unmet : undefined,
    unchecked: draft.workflow.unchecked,
    screenshot: draft.workflow.screenshot,
  };
}

function end(draft: Draft, status: "succeeded" | "failed" | "cancelled"): void {
  for (const id of draft.ids("task")) if (draft.find("task", id)) closeTask(draft, id);
  draft.patchRun({
    status,
    endedAt: draft.time,
    pause: undefined,
    halt: undefined,
    questions: [],
    proposal: undefined,
  });
}

/** A change to a project succeeds only once it has landed. */
export function succeed(draft: Draft, testsPassed: number): void {
  const result = resultOf(draft, draft.run.kind !== "plan", testsPassed);
  if (draft.run.project) offer(draft, result, snapshot(draft, true));
  else endWith(draft, result);
}

export function endWith(draft: Draft, result: RunResult): void {
  end(draft, "succeeded");
  draft.patchRun({ result });
  draft.emit("run.succeeded", { result, spending: draft.run.spending });
}

/** Whatever was built is kept in the result, marked as not verified. */
export function fail(draft: Draft, details: string, cause: EventData<"run.failed">["cause"] = "build"): void {
  const reason = details.slice(0, REASON_CHARACTERS);
  const worthKeeping = cause === "build" && draft.workflow.phase === "building" && !draft.get("source").submission.tidy;
  const result = worthKeeping ? resultOf(draft, false, 0, "Unfinished: ") : undefined;
  end(draft, "failed");
  draft.patchRun({ result, failure: reason });
  draft.emit("run.failed", { reason, cause, result, spending: draft.run.spending });
}

export function cancel(draft: Draft): void {
  end(draft, "cancelled");
  draft.emit("run.cancelled", {});
}
