import { type Component, dependenciesOf, namesRequirement } from "@planmesh/contracts";
import { fingerprint } from "@planmesh/contracts/hash";
import { type Inputs, inputsOf, pathsOf, type Side, staleness } from "@planmesh/graph";
import type { Draft } from "./draft.ts";
import { bugOf, fixesOf } from "./lifecycle.ts";
import type { Rollup } from "./state.ts";
import { changeKey, pathsIn, stepOf } from "./steps.ts";

/** Records are replaced and never mutated, so the same records give the same inputs. */
const knownInputs = new WeakMap<Component, { sources: unknown[] } & Partial<Record<Side, Inputs>>>();

export function inputsNow(draft: Draft, id: string, side: Side): Inputs {
  if (stepOf(draft, id)) return {};
  const contract = draft.get("contract", id);
  const sources = [id, draft.plan, ...dependenciesOf(contract).map(draft.contract)];
  let known = knownInputs.get(contract);
  if (!known?.sources.every((source, place) => source === sources[place])) {
    known = { sources };
    knownInputs.set(contract, known);
  }
  known[side] ??= inputsOf(side, id, draft.plan, draft.contract);
  return known[side];
}

/** Why a side no longer fits its contract. */
export function outdated(draft: Draft, id: string, side: Side): string[] {
  const step = stepOf(draft, id);
  if (step) return pathsIn(step, side).length === 0 || draft.get("work", id)[side] ? [] : ["not written yet"];
  return staleness(draft.get("work", id)[side], pathsOf(draft.get("contract", id), side), inputsNow(draft, id, side));
}

/** Why a side must be written: its contract has changed, or a repair is due. */
export function reasonsToWrite(draft: Draft, id: string, side: Side): string[] {
  return [...outdated(draft, id, side), ...(fixesOf(draft.get("state", id))[side]?.reasons ?? [])];
}

/** The inputs of a test run. */
export function verifyKey(
  draft: Draft,
  id: string,
  { closure }: Pick<Rollup, "closure"> = draft.get("rollup", id),
): string {
  if (stepOf(draft, id)) return changeKey(draft);
  const { code, tests } = draft.get("work", id);
  return fingerprint([closure, code?.inputs, tests?.files, tests?.inputs, draft.get("shared").environment]);
}

/** The inputs of the hollow run. */
export function suiteKey(draft: Draft, id: string): string {
  const { tests } = draft.get("work", id);
  return fingerprint([tests?.files, tests?.inputs]);
}

export function reviewKey(draft: Draft, id: string): string {
  if (stepOf(draft, id)) return changeKey(draft);
  const { code } = draft.get("work", id);
  return fingerprint([code?.files, code?.inputs]);
}

export function hasReview(draft: Draft, id: string): boolean {
  const { code, reviewedKey } = draft.get("work", id);
  // Code has moved the declarations, and no model has written a line.
  if (stepOf(draft, id) && draft.get("change").parts) return true;
  return (
    draft.get("contract", id).kind === "types" || code?.author === "person" || reviewedKey === reviewKey(draft, id)
  );
}

export function packagesKey(draft: Draft): string {
  return fingerprint([draft.plan.packages, draft.plan.devPackages, ...(draft.plan.page ? ["browser"] : [])]);
}

export function isPrepared(draft: Draft): boolean {
  return draft.workflow.prepared === packagesKey(draft);
}

/**
 * The tests that a revision must keep: those of untouched requirements; in a file that a person has edited,
 * also those that name no requirement; and all of them while a bug is being shown.
 */
export function testsToKeep(draft: Draft, id: string): string[] {
  const { baseline, tests } = draft.get("work", id);
  const now = inputsNow(draft, id, "tests");
  const covered = Object.entries(baseline?.inputs ?? {}).filter(([name]) => name.startsWith("covers "));
  const untouched = (baseline?.names ?? []).filter((test) => {
    const named = covered.filter(([name]) => namesRequirement(test, name.slice("covers ".length)));
    return (named.length > 0 || tests?.author !== "model") && named.every(([name, was]) => now[name] === was);
  });
  return [...new Set([...untouched, ...(bugOf(draft.get("state", id))?.keep ?? [])])];
}

/** The code and tests that faults are planted in. */
export function faultsKey(draft: Draft, id: string): string {
  const { code, tests } = draft.get("work", id);
  return fingerprint([code?.files, tests?.files]);
}

/** Whether a model has written this side in this run. */
export function isNew(draft: Draft, id: string, side: Side): boolean {
  return Boolean(draft.get("schedule", id).rounds[side]);
}
