import type { Side } from "@planmesh/graph";
import type { Draft } from "./draft.ts";
import type { Fix, Replan } from "./lifecycle.ts";
import { discardWork, stepOf } from "./steps.ts";

const MAX_REPLANS = 4;

export function requestFix(draft: Draft, id: string, side: Side, fields: Partial<Fix> & Pick<Fix, "reasons">): void {
  const fix = { failure: "", docs: "", fresh: false, stronger: false, ...fields };
  const step = fix.fresh && stepOf(draft, id);
  if (step) discardWork(draft, step, side);
  draft.transition(id, { type: "fixRequested", side, fix });
}

export function mayReplan(draft: Draft, id: string): boolean {
  return draft.get("attempts", id).replans < MAX_REPLANS;
}

export function requestReplan(draft: Draft, id: string, cause: Replan["cause"], findings: string[]): void {
  if (mayReplan(draft, id)) {
    draft.patch("attempts", id, { replans: draft.get("attempts", id).replans + 1 });
    draft.patch("schedule", id, { refusal: undefined });
    draft.transition(id, { type: "replanRequested", replan: { cause, findings } });
    return;
  }
  const what = cause === "rejected" ? "The reviewer still rejects it" : "Its contract is still at fault";
  giveUp(draft, id, `${what} after ${MAX_REPLANS} re-plans.`, findings.join("\n"));
}

function adviceFor(draft: Draft, id: string): string {
  if (stepOf(draft, id)) return "Nothing was committed. Ask again, saying more of what you want or where it belongs.";
  const { owner } = draft.get("contract", id);
  if (owner === "code") return `Fix it by hand and run planmesh build, or ask for the fix with: planmesh change "…"`;
  return owner
    ? "It is yours, so Planmesh does not change it. Fix it, then run: planmesh build"
    : `Correct its contract in planmesh.yaml or fix it by hand, then run planmesh build; or try: planmesh regen ${id} --note "…"`;
}

/** Fails a component, keeping its best attempt. */
export function giveUp(draft: Draft, id: string, headline: string, details: string): void {
  const { best, diagnoses } = draft.get("attempts", id);
  const lines = [
    headline,
    details,
    ...diagnoses.slice(-1).map((last) => `Last diagnosis: ${last}`),
    adviceFor(draft, id),
  ];
  const { passed: _passed, ...attempt } = best ?? {};
  draft.patchWork(id, { ...attempt, passedKey: undefined });
  draft.transition(id, { type: "gaveUp", reason: lines.filter(Boolean).join("\n") });
}

export function requestSplit(draft: Draft, id: string, depth: number): void {
  draft.patchWork(id, { depth });
  draft.transition(id, { type: "splitRequested" });
}
