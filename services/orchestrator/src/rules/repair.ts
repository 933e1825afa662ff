import type { Diagnosis, VerifyOutcome } from "@planmesh/contracts";
import { fingerprint } from "@planmesh/contracts/hash";
import { closureOf, type Side } from "@planmesh/graph";
import { reportBug } from "./bug-reports.ts";
import type { Draft } from "./draft.ts";
import { verifyKey } from "./freshness.ts";
import { climb, type Repairs, rungOf } from "./ladder.ts";
import { bugOf, type Failure, type Fix, fixesOf } from "./lifecycle.ts";
import { giveUp, requestFix, requestReplan } from "./requests.ts";
import { pathsIn, stepNamedIn, stepOf } from "./steps.ts";
import { endsTidying } from "./tidying.ts";

const DIAGNOSES_KEPT = 3;

export interface Fault {
  details: string;
  docs?: string;
  failedFiles?: string[];
  /** Absent when it takes the debugger to tell. */
  blame?: Side | "contract" | undefined;
  /** The step that must mend it, where that is another than the one that was tested. */
  writer?: string | undefined;
  oldTestsFail?: boolean | undefined;
}

export const BLAME_OF: Partial<Record<VerifyOutcome, Fault["blame"]>> = {
  "code-refused": "code",
  "tests-refused": "tests",
  "contract-refused": "contract",
};

function countRepair(draft: Draft, id: string, repairs: Repairs): Pick<Fix, "fresh" | "stronger"> {
  const { strategy } = rungOf(repairs);
  const before = draft.get("attempts", id).repairs;
  if (repairs.rung !== before.rung && strategy !== "stop") {
    const isRepeat = before.triesOnRung < rungOf(before).tries;
    const why = isRepeat ? "a failure or a file came back" : "the last strategy's tries are spent";
    draft.emit("strategy.changed", { component: id, strategy, why });
  }
  draft.patch("attempts", id, { repairs });
  return { fresh: strategy !== "repair" && repairs.triesOnRung === 1, stronger: strategy === "stronger" };
}

/** Has the debugger look at a fault, or sends it straight to whoever it is known to belong to. */
export function repair(draft: Draft, id: string, fault: Fault): void {
  const { details, docs = "", failedFiles = [], blame, writer = id, oldTestsFail } = fault;
  const { code, tests } = draft.get("work", id);
  const { repairs: before, diagnoses } = draft.get("attempts", id);
  if (endsTidying(draft, details, before.total)) return;
  const { owner, kind } = draft.get("contract", id);
  const key = verifyKey(draft, id);
  const hasRun = draft.get("rollup", id).closure && tests;
  const signatures = hasRun ? [fingerprint(details), key] : [fingerprint([blame, details])];
  const repairs = climb(before, signatures, draft.workflow.strongerAvailable);
  const { strategy } = rungOf(repairs);
  draft.patchWork(id, { passedKey: undefined });

  if (owner) giveUp(draft, id, "It does not pass.", details);
  else if (blame === "tests" && tests?.author === "person")
    giveUp(draft, id, "Its tests, edited by hand, do not count.", details);
  else if (strategy === "stop") giveUp(draft, id, `It still fails after ${before.total} repairs.`, details);
  else if (strategy === "replan") {
    countRepair(draft, id, { ...repairs, seen: [] });
    requestReplan(draft, id, "stuck", [details, ...diagnoses]);
  } else if (blame === "contract" || (kind === "types" && code?.author === "model")) {
    countRepair(draft, id, repairs);
    requestReplan(draft, id, "contract", [details]);
  } else if (blame) {
    const earlier = fixesOf(draft.get("state", writer))[blame]?.reasons.slice(0, 1) ?? [];
    const reasons = [...new Set([...earlier, details])];
    requestFix(draft, writer, blame, { reasons, docs, ...countRepair(draft, id, repairs) });
  } else
    draft.transition(id, { type: "testsFailed", failure: { key, details, docs, failedFiles, oldTestsFail, repairs } });
}

function blameDependency(draft: Draft, id: string, blamed: string, failure: Failure, diagnosis: string): void {
  const bug = bugOf(draft.get("state", blamed));
  const report = `${id}, which uses it: ${diagnosis}`;
  if (draft.get("rollup", blamed).sound) {
    countRepair(draft, id, failure.repairs);
    reportBug(draft, blamed, "dependents", [report]);
  }
  // It has a repair open already. This report joins it, and costs the reporter nothing.
  else if (bug) draft.transition(blamed, { type: "bugReported", bug: { ...bug, reports: [...bug.reports, report] } });
}

/** Each blame takes its own route. One that Planmesh may not act on falls to the component's own code. */
export function followDiagnosis(draft: Draft, id: string, { blame, component, diagnosis }: Diagnosis): void {
  const { failure } = draft.stateOf(id, "diagnosing");
  const { details, docs, failedFiles } = failure;
  const noted = `${blame === "dependency" ? component : blame}: ${diagnosis}`;
  draft.patch("attempts", id, { diagnoses: [...draft.get("attempts", id).diagnoses, noted].slice(-DIAGNOSES_KEPT) });
  draft.transition(id, { type: "diagnosed" });

  const isBelow =
    blame === "dependency" && component !== id && closureOf(draft.contract, [id]).includes(component ?? "");
  const blamed = isBelow ? draft.get("contract", component as string) : undefined;
  if (blamed?.tests && !blamed.owner) {
    blameDependency(draft, id, component as string, failure, diagnosis);
    return;
  }

  const how = countRepair(draft, id, failure.repairs);
  if (stepOf(draft, id)) {
    const side = blame === "test" ? "tests" : "code";
    const named = stepOf(draft, component ?? "");
    const writer =
      named && pathsIn(named, side).length > 0
        ? named
        : stepNamedIn(draft, `${diagnosis} ${failedFiles.join(" ")}`, side);
    // Only the plan can retire an old test.
    if (!writer || blame === "contract" || (blame === "test" && failure.oldTestsFail))
      requestReplan(draft, id, "contract", [diagnosis, details]);
    else requestFix(draft, writer.id, side, { reasons: [diagnosis], failure: side === "code" ? details : "", ...how });
    return;
  }
  const { tests } = draft.get("work", id);
  const ownTestsFailed = failedFiles.length === 0 || failedFiles.some((file) => tests?.files[file]);
  if (blame === "contract" || blamed?.kind === "types") requestReplan(draft, id, "contract", [diagnosis, details]);
  else if (blame === "test" && ownTestsFailed && tests?.author !== "person") {
    requestFix(draft, id, "tests", { reasons: [diagnosis], docs, ...how });
  } else {
    const caveat =
      blame === "code" ? [] : ["What the diagnosis blames is the user's and stays as it is, so this code must fit it."];
    requestFix(draft, id, "code", { reasons: [diagnosis, ...caveat], failure: details, docs, ...how });
  }
}
