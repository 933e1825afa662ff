import { dependenciesOf } from "@planmesh/contracts";
import { fingerprint } from "@planmesh/contracts/hash";
import type { Draft } from "./draft.ts";
import {
  docsKey,
  hasReview,
  inputsNow,
  isPrepared,
  needsDocs,
  outdated,
  reasonsToWrite,
  reviewKey,
  verifyKey,
} from "./freshness.ts";
import { currentFiles, usersOf } from "./graph-state.ts";
import { type Wanted, wantJobs } from "./jobs.ts";
import type { Progress } from "./state.ts";

export function dependencies(draft: Draft, id: string): [string, Progress][] {
  return dependenciesOf(draft.get("contract", id)).map((other) => [other, draft.get("progress", other)]);
}

/** Declarations are their own code, unless a person has edited the file: then a model brings it up to date. */
function writeDeclarations(draft: Draft, id: string): void {
  const { kind, files, interface: declared } = draft.get("contract", id);
  const { code, rounds } = draft.get("progress", id);
  if (kind !== "types" || (code && code.author !== "model")) return;
  const written = { [files[0] as string]: draft.store(`${declared.trimEnd()}\n`) };
  if (code && fingerprint(written) === fingerprint(code.files) && outdated(draft, id, "code").length === 0) return;
  draft.patch("progress", id, { code: { author: "model", files: written, inputs: inputsNow(draft, id, "code") } });
  draft.emit("code.written", { component: id, round: rounds.code ?? 0, files: written, diff: "" });
}

export function closureFingerprint(draft: Draft, id: string): string | undefined {
  const below = dependencies(draft, id).map(([, { closure }]) => closure);
  if (!draft.get("progress", id).code || below.includes(undefined)) return undefined;
  return fingerprint([currentFiles(draft, id, "code"), below.sort()]);
}

/** Brings up to date what a component's users read of it. True if any of that changed. */
function derive(draft: Draft, id: string): boolean {
  const before = draft.get("progress", id);
  const below = dependencies(draft, id).map(([, progress]) => progress);
  const closure = closureFingerprint(draft, id);
  if (closure !== before.closure) draft.patch("progress", id, { closure });
  const sound =
    !(before.failed || before.split || before.replan || before.accusation) &&
    below.every((dependency) => dependency.sound) &&
    before.passedKey === verifyKey(draft, id) &&
    reasonsToWrite(draft, id, "code").length + reasonsToWrite(draft, id, "tests").length === 0;
  const stopped = before.failed !== undefined || below.some((dependency) => dependency.stopped);
  if (sound !== before.sound || stopped !== before.stopped) draft.patch("progress", id, { sound, stopped });
  return closure !== before.closure || sound !== before.sound || stopped !== before.stopped;
}

function writingJobs(draft: Draft, id: string): Wanted | undefined {
  const { fixes, accusation, docs } = draft.get("progress", id);
  const wanted: Wanted = {};
  for (const side of ["code", "tests"] as const) {
    // Accused code waits, as it is, for the test that shows its fault.
    if (reasonsToWrite(draft, id, side).length === 0 || (side === "code" && accusation)) continue;
    wanted[side] = fingerprint([inputsNow(draft, id, side), fixes[side]]);
  }
  if (!wanted.code && !wanted.tests) return undefined;
  const { packages, devPackages } = draft.plan;
  if (packages.length + devPackages.length === 0) return wanted;
  if (!isPrepared(draft)) return {};
  return !needsDocs(draft, id) || docs?.key === docsKey(draft, id) ? wanted : { docs: docsKey(draft, id) };
}

function wantedJobs(draft: Draft, id: string): Wanted {
  const progress = draft.get("progress", id);
  if (progress.failed || draft.steering.phase !== "building") return {};
  if (progress.replan) return { replan: fingerprint(progress.replan) };
  if (progress.split) return { decompose: fingerprint(draft.get("contract", id)) };
  if (draft.run.kind === "plan") return {};
  const writing = writingJobs(draft, id);
  if (writing) return writing;
  if (!progress.closure || !isPrepared(draft)) return {};

  const key = verifyKey(draft, id);
  if (progress.failure?.key === key) return { diagnose: key };
  const wanted: Wanted = {};
  if (progress.passedKey !== key && dependencies(draft, id).every(([, { sound }]) => sound)) wanted.verify = key;
  // A review is of the code alone, so one under way outlives a change further down.
  const reviewable = progress.passedKey === key || progress.jobs.review?.key === reviewKey(draft, id);
  if (reviewable && !hasReview(draft, id)) wanted.review = reviewKey(draft, id);
  return wanted;
}

/**
 * Compares what each touched component has with what it needs, and opens or withdraws its tasks to match.
 * No rule starts a task directly, so no order of messages can leave ready work unstarted. Gives those that it looked at.
 */
export function reconcileComponents(draft: Draft): Set<string> {
  const affected = new Set<string>();
  for (const id of draft.touched) {
    draft.touched.delete(id);
    if (!draft.contract(id)) continue;
    if (!affected.has(id) && draft.run.kind !== "plan") writeDeclarations(draft, id);
    affected.add(id);
    if (derive(draft, id)) for (const user of usersOf(draft, id)) draft.touched.add(user);
  }
  for (const id of affected) wantJobs(draft, id, wantedJobs(draft, id));
  return affected;
}
