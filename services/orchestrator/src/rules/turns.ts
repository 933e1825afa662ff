import { kindOfPath } from "@planmesh/targets";
import type { Draft } from "./draft.ts";
import { announceEntry, giveOrder, holdOf, isOver, openEntries, titleOf } from "./entries.ts";
import type { Entry, Head, Hold } from "./project-state.ts";
import { hasGraph } from "./steps.ts";

/** How long a planned change waits for the plans of earlier ones, so that those which share a file keep their order. */
export const PATIENCE_MS = 30_000;
/** What a planner is told of the changes before its own. */
const [EARLIER_CHANGES, EARLIER_CHARACTERS] = [50, 160];

/** Whether a text names a file, by its path or as a module. */
export function namesFile(text: string, path: string): boolean {
  const parts = path.replace(/\.[^./]*$/, "").split("/");
  const stem = parts.findLast((part) => !/^(index|__init__|mod)$/.test(part)) ?? "";
  const escaped = stem.replaceAll(/[^\w]/g, (character) => `\\${character}`);
  return text.includes(path) || new RegExp(`[/.:'"\`]${escaped}(?![\\w/-])`).test(text);
}

export function headOf(draft: Draft): Head {
  const { files, commands, history, name } = draft.get("source").submission;
  return { files, commands, history, name };
}

/** A change that waits for an answer, or that has lost a task, holds up no other. */
function isLive(entry: Entry): boolean {
  const reason = entry.standing.pause?.reason;
  return !isOver(entry) && reason !== "questions" && reason !== "dead-letters";
}

/** It has been let go, and has neither landed nor come to ask again. */
function hasTurn(entry: Entry): boolean {
  return isLive(entry) && (holdOf(entry)?.for ?? "landing") === "landing";
}

/** Whoever waits, waits for an earlier change or for one that has its turn, so no wait is circular. */
function awaitedBy(draft: Draft, entry: Entry, hold: Exclude<Hold, { for: "landing" }>): Entry | undefined {
  const others = openEntries(draft).filter(({ run }) => run !== entry.run);
  if (hold.for === "planning") {
    // Every change to a built project rewrites its graph and its lock.
    return others.find((other) => hold.needs.includes(other.number) || (hasGraph(draft) && hasTurn(other)));
  }
  const isPatient = draft.context.now < entry.heardAt + PATIENCE_MS && entry.returns === 0;
  return others.filter(isLive).findLast((other) => {
    const { paths, code, isPlanned, status } = other.standing;
    const shares = paths.some((path) => entry.standing.paths.includes(path));
    if (other.number > entry.number) return shares && hasTurn(other);
    const isNamed = code.some((path) => kindOfPath(path) === "source" && namesFile(hold.mentions, path));
    return shares || isNamed || (isPatient && !isPlanned && status === "running" && hasTurn(other));
  });
}

function lostNeed(draft: Draft, hold: Hold): Entry | undefined {
  if (hold.for !== "planning" || hold.needs.length === 0) return undefined;
  const entries = draft.ids("entry").map((run) => draft.get("entry", run));
  return entries.find((other) => hold.needs.includes(other.number) && isOver(other) && !other.landed);
}

/** Lets go, oldest first, each change that nothing stands in the way of. */
export function giveTurns(draft: Draft): void {
  for (const run of draft.get("project").open) {
    const entry = draft.get("entry", run);
    const hold = holdOf(entry);
    if (!hold || hold.for === "landing") {
      announceEntry(draft, run);
      continue;
    }
    const [lost, awaited] = [lostNeed(draft, hold), awaitedBy(draft, entry, hold)];
    if (lost) giveOrder(draft, run, { kind: "stop", reason: `It needs "${titleOf(lost)}", which did not land.` });
    else if (!awaited) {
      const earlier = (hold.for === "planning" ? openEntries(draft) : [])
        .filter(({ number }) => number < entry.number)
        .slice(-EARLIER_CHANGES)
        .map((other) => ({ number: other.number, title: titleOf(other, EARLIER_CHARACTERS) }));
      giveOrder(draft, run, { kind: "go", hold: entry.standing.holds, head: headOf(draft), earlier });
    }
    announceEntry(draft, run, awaited);
  }
}
