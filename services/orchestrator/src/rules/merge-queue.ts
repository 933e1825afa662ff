import { overlaid } from "@planmesh/bus";
import { type BaselineTask, GRAPH_FILE, type IntegrateTask, type Landing, type Overlay } from "@planmesh/contracts";
import { canonical, fingerprint } from "@planmesh/contracts/hash";
import { withChange } from "@planmesh/graph";
import type { Draft } from "./draft.ts";
import { storeGraph } from "./ending.ts";
import { giveOrder, holdOf, openEntries, REASON_CHARACTERS } from "./entries.ts";
import { headKey, overlayOf } from "./holds.ts";
import type { Entry, Offer } from "./project-state.ts";
import type { Wanted } from "./schedule.ts";
import type { Source } from "./state.ts";
import { hasGraph } from "./steps.ts";

const MAX_RETURNS = 5;

interface Offered extends Entry {
  offer: Offer;
}

/** Oldest first. */
function finished(draft: Draft): Offered[] {
  return openEntries(draft).flatMap((entry) => {
    const hold = holdOf(entry);
    return hold?.for === "landing" ? [{ ...entry, offer: hold.offer }] : [];
  });
}

function among(draft: Draft, runs: readonly string[]): Offered[] {
  return finished(draft).filter(({ run }) => runs.includes(run));
}

/** The head as it would be with these changes on it, and what each would do to it. */
function stack(draft: Draft, batch: readonly Offered[]): { source: Source; landings: Landing[] } {
  let { files, graphText } = draft.get("source");
  const landings = batch.map(({ run, offer, standing }, place): Landing => {
    const after: Overlay = { ...offer.after };
    if (graphText !== undefined && !hasGraph(draft)) {
      graphText = withChange(graphText, standing.text);
      after[GRAPH_FILE] = storeGraph(draft, graphText);
    }
    const before = overlayOf(files, Object.keys(after));
    files = overlaid(files, after);
    const number = draft.get("project").landings + place + 1;
    return { run, number, time: draft.time, message: offer.message, before, after };
  });
  const source = draft.get("source");
  const submission = { ...source.submission, files: draft.store(canonical(files)) };
  return { source: { ...source, submission, files, graphText }, landings };
}

/** The one place where the head moves, but for a push. */
function land(draft: Draft, batch: readonly Offered[]): void {
  const { source, landings } = stack(draft, batch);
  draft.set("source", "", source);
  for (const landing of landings) draft.set("landing", String(landing.number), landing);
  draft.patch("project", "", { landings: draft.get("project").landings + landings.length });
  draft.emit("head.moved", { files: source.submission.files as string, landed: batch.map(({ run }) => run) });
  for (const { run, offer } of batch) {
    draft.patch("entry", run, { landed: { message: offer.message, unmet: offer.unmet } });
    giveOrder(draft, run, { kind: "landed" });
  }
}

function sendBack(draft: Draft, { run, returns, standing }: Entry, details: string): void {
  const reason = details.slice(0, REASON_CHARACTERS);
  if (returns >= MAX_RETURNS) {
    giveOrder(draft, run, { kind: "stop", reason: `The merge queue has sent it back ${returns} times. ${reason}` });
    return;
  }
  draft.patch("entry", run, { returns: returns + 1 });
  giveOrder(draft, run, { kind: "return", hold: standing.holds, reason });
}

function conflictOf(draft: Draft, { offer }: Offered): string | undefined {
  const source = draft.get("source");
  if (hasGraph(draft)) return offer.base === headKey(source) ? undefined : "The project has changed since it began.";
  const paths = Object.keys(offer.before).filter((path) => (source.files[path] ?? null) !== offer.before[path]);
  return paths.length > 0 ? `Changed since it began: ${paths.join(", ")}` : undefined;
}

/** The first half of what has failed together; or else all that is finished, as far as no two share a file. */
function nextBatch(draft: Draft): Offered[] {
  const suspects = among(draft, draft.get("project").suspects);
  if (suspects.length > 0) return suspects.slice(0, Math.ceil(suspects.length / 2));
  const [batch, taken]: [Offered[], Set<string>] = [[], new Set()];
  for (const entry of finished(draft)) {
    const paths = Object.keys(entry.offer.after);
    if (paths.some((path) => taken.has(path)) || (hasGraph(draft) && batch.length > 0)) continue;
    for (const path of paths) taken.add(path);
    batch.push(entry);
  }
  return batch;
}

/** Sends back what no longer fits the head, lands what was proven on that very head, and gives the test run for the rest. */
export function advanceQueue(draft: Draft): Wanted {
  for (const entry of finished(draft)) {
    const conflict = conflictOf(draft, entry);
    if (conflict) sendBack(draft, entry, conflict);
  }
  const { batch: before } = draft.get("project");
  const testing = among(draft, before);
  const [batch, head] = [testing.length > 0 ? testing : nextBatch(draft), headKey(draft.get("source"))];
  if (batch.length === 1 && batch[0]?.offer.base === head) {
    land(draft, batch);
    return advanceQueue(draft);
  }
  const runs = batch.map(({ run }) => run);
  if (canonical(runs) !== canonical(before)) draft.patch("project", "", { batch: runs });
  return runs.length > 0 ? { integrate: fingerprint([head, batch.map(({ run, offer }) => [run, offer])]) } : {};
}

/** What the runner needs to know of the batch. */
export function batchInput(draft: Draft): Omit<IntegrateTask, keyof BaselineTask> {
  const batch = among(draft, draft.get("project").batch);
  return {
    merged: stack(draft, batch).source.submission.files as string,
    entry: draft.get("source").settings?.entry,
    revised: batch.flatMap(({ offer }) => Object.keys(offer.after)),
    retires: batch.flatMap(({ offer }) => offer.retires),
    newTests: batch.flatMap(({ offer }) => offer.newTests),
  };
}

export function onIntegrated(draft: Draft, passed: boolean, details: string): void {
  const { batch: runs, suspects } = draft.get("project");
  const batch = among(draft, runs);
  draft.emit("batch.tested", { runs, passed, account: details });
  draft.patch("project", "", {
    batch: [],
    suspects: passed ? suspects.filter((run) => !runs.includes(run)) : runs,
  });
  if (passed) land(draft, batch);
  else if (batch.length === 1) {
    // The cause is found, so the others need no more halving.
    draft.patch("project", "", { suspects: [] });
    sendBack(draft, batch[0] as Offered, `It fails together with what has landed since it began.\n${details}`);
  }
}
