import type { Diagnosis, ReplanTask } from "@planmesh/contracts";
import { fingerprint } from "@planmesh/contracts/hash";
import { closureOf, type Side } from "@planmesh/graph";
import type { Draft } from "./draft.ts";
import { outdated, verifyKey } from "./freshness.ts";
import { climb, rungOf } from "./ladder.ts";
import type { Accusation, Failure, Fix, Repairs } from "./state.ts";

const MAX_REPLANS = 4;
const DIAGNOSES_KEPT = 3;

export interface Fault {
  account: string;
  docs?: string;
  failedFiles?: string[];
  /** Absent when it takes the debugger to tell. */
  blame?: Side | "contract" | undefined;
}

/** Gives up on a component, keeping its best attempt. */
export function stop(draft: Draft, id: string, headline: string, account: string): void {
  const { best, diagnoses, accusation } = draft.get("progress", id);
  const { owner } = draft.get("contract", id);
  const advice = owner
    ? "It is yours, so Planmesh does not change it. Fix it, then run: planmesh build"
    : `Correct its contract in planmesh.yaml or fix it by hand, then run planmesh build; or try: planmesh regen ${id} --note "…"`;
  const failed = [headline, account, ...diagnoses.slice(-1).map((last) => `Last diagnosis: ${last}`), advice];
  const { passed: _passed, ...attempt } = best ?? {};
  // What the user asked for, a bug's test or an ordered write, is still owed if the run is resumed.
  const owed = accusation?.by === "user" ? accusation : undefined;
  const closed = { failure: undefined, replan: undefined, accusation: owed, passedKey: undefined };
  draft.advance(id, { ...attempt, ...closed, failed: failed.filter(Boolean).join("\n") });
}

export function mayReplan(draft: Draft, id: string): boolean {
  return draft.get("progress", id).replans < MAX_REPLANS;
}

export function askPlanner(draft: Draft, id: string, cause: ReplanTask["cause"], findings: string[]): void {
  if (mayReplan(draft, id)) {
    draft.advance(id, {
      replan: { cause, findings },
      replans: draft.get("progress", id).replans + 1,
      refusal: undefined,
    });
    return;
  }
  const what = cause === "rejected" ? "The reviewer still rejects it" : "Its contract is still at fault";
  stop(draft, id, `${what} after ${MAX_REPLANS} re-plans.`, findings.join("\n"));
}

export function orderFix(draft: Draft, id: string, side: Side, fix: Partial<Fix> & Pick<Fix, "reasons">): void {
  const { fixes } = draft.get("progress", id);
  draft.advance(id, { fixes: { ...fixes, [side]: { failure: "", docs: "", fresh: false, stronger: false, ...fix } } });
}

function takeStep(draft: Draft, id: string, repairs: Repairs): Pick<Fix, "fresh" | "stronger"> {
  const { strategy } = rungOf(repairs);
  const before = draft.get("progress", id).repairs;
  if (repairs.rung !== before.rung && strategy !== "stop") {
    const why =
      before.triesOnRung < rungOf(before).tries
        ? "a failure or a file came back"
        : "the last strategy's tries are spent";
    draft.emit("strategy.changed", { component: id, strategy, why });
  }
  draft.advance(id, { repairs, failure: undefined });
  return { fresh: strategy !== "repair" && repairs.triesOnRung === 1, stronger: strategy === "stronger" };
}

/** Has the debugger look at a fault, or sends it straight to whoever it is known to belong to. */
export function repair(draft: Draft, id: string, { account, docs = "", failedFiles = [], blame }: Fault): void {
  const progress = draft.get("progress", id);
  const contract = draft.get("contract", id);
  const key = verifyKey(draft, id);
  const signatures = progress.closure && progress.tests ? [fingerprint(account), key] : [fingerprint([blame, account])];
  const repairs = climb(progress.repairs, signatures, draft.steering.strongerAvailable);
  const { strategy } = rungOf(repairs);
  draft.advance(id, { passedKey: undefined });

  if (contract.owner) stop(draft, id, "It does not pass.", account);
  else if (blame === "tests" && progress.tests?.author === "person")
    stop(draft, id, "Its tests, edited by hand, do not count.", account);
  else if (strategy === "stop") stop(draft, id, `It still fails after ${progress.repairs.total} repairs.`, account);
  else if (strategy === "replan") {
    takeStep(draft, id, { ...repairs, seen: [] });
    askPlanner(draft, id, "stuck", [account, ...progress.diagnoses]);
  } else if (blame === "contract" || (contract.kind === "types" && progress.code?.author === "model")) {
    takeStep(draft, id, repairs);
    askPlanner(draft, id, "contract", [account]);
  } else if (blame) {
    const earlier = progress.fixes[blame]?.reasons.slice(0, 1) ?? [];
    orderFix(draft, id, blame, { reasons: [...new Set([...earlier, account])], docs, ...takeStep(draft, id, repairs) });
  } else draft.advance(id, { failure: { key, account, docs, failedFiles, repairs } });
}

/** Opens a component's one repair with a test for the fault. */
export function accuse(draft: Draft, id: string, by: Accusation["by"], reports: string[]): void {
  const { suite, accusation: open } = draft.get("progress", id);
  const keep = outdated(draft, id, "tests").length > 0 ? [] : (suite?.names ?? []);
  const accusation = { by, reports: [...(open?.reports ?? []), ...reports], keep };
  const task =
    "Its code is reported to break its contract. Keep every test, and add one that follows the contract and shows " +
    "the fault. If the contract does not promise what the report expects, change nothing.";
  draft.advance(id, { accusation, passedKey: undefined });
  orderFix(draft, id, "tests", {
    reasons: [[task, ...accusation.reports.map((report) => `Report: ${report}`)].join("\n")],
  });
}

function blameDependency(draft: Draft, id: string, blamed: string, failure: Failure, diagnosis: string): void {
  const { sound, accusation } = draft.get("progress", blamed);
  const report = `${id}, which uses it: ${diagnosis}`;
  if (sound) {
    takeStep(draft, id, failure.repairs);
    accuse(draft, blamed, "dependents", [report]);
    return;
  }
  // It has a repair open already. This blame joins it, and costs the accuser nothing.
  if (accusation) draft.advance(blamed, { accusation: { ...accusation, reports: [...accusation.reports, report] } });
  draft.advance(id, { failure: undefined });
}

/** Each blame takes its own route. One that Planmesh may not act on falls to the component's own code. */
export function followDiagnosis(draft: Draft, id: string, { blame, component, diagnosis }: Diagnosis): void {
  const { failure: open, diagnoses, tests } = draft.get("progress", id);
  const failure = open as Failure;
  const noted = `${blame === "dependency" ? component : blame}: ${diagnosis}`;
  draft.advance(id, { diagnoses: [...diagnoses, noted].slice(-DIAGNOSES_KEPT) });

  const isBelow =
    blame === "dependency" && component !== id && closureOf(draft.contract, [id]).includes(component ?? "");
  const blamed = isBelow ? draft.get("contract", component as string) : undefined;
  if (blamed?.tests && !blamed.owner) {
    blameDependency(draft, id, component as string, failure, diagnosis);
    return;
  }
  const step = takeStep(draft, id, failure.repairs);
  const ownTestsFailed = failure.failedFiles.length === 0 || failure.failedFiles.some((file) => tests?.files[file]);
  if (blame === "contract" || blamed?.kind === "types") {
    askPlanner(draft, id, "contract", [diagnosis, failure.account]);
  } else if (blame === "test" && ownTestsFailed && tests?.author !== "person") {
    orderFix(draft, id, "tests", { reasons: [diagnosis], docs: failure.docs, ...step });
  } else {
    const caveat =
      blame === "code" ? [] : ["What the diagnosis blames is the user's and stays as it is, so this code must fit it."];
    orderFix(draft, id, "code", {
      reasons: [diagnosis, ...caveat],
      failure: failure.account,
      docs: failure.docs,
      ...step,
    });
  }
}
