import type { ChangeState, ComponentState, QueueEntry } from "@planmesh/contracts";
import { canonical } from "@planmesh/contracts/hash";
import type { Draft } from "./draft.ts";
import type { Entry, Hold, Order } from "./project-state.ts";
import { count, hasEnded } from "./status.ts";

const TITLE_CHARACTERS = 120;
export const REASON_CHARACTERS = 2_000;

export function titleOf({ standing }: Entry, characters = TITLE_CHARACTERS): string {
  return standing.text
    .trim()
    .slice(0, 2 * characters)
    .replaceAll(/\s+/g, " ")
    .slice(0, characters);
}

/** Oldest first. */
export function openEntries(draft: Draft): Entry[] {
  return draft.get("project").open.map((run) => draft.get("entry", run));
}

export function isOver({ order, standing }: Entry): boolean {
  return order?.kind === "landed" || order?.kind === "stop" || hasEnded(standing);
}

/** What it waits for the project to allow, if that has had no answer. */
export function holdOf({ order, standing }: Entry): Hold | undefined {
  return order ? undefined : standing.hold;
}

function stateOf(draft: Draft, entry: Entry, awaited: Entry | undefined): [state: ChangeState, detail: string] {
  const { order, standing, landed, run } = entry;
  if (landed) return ["landed", landed.message.split("\n")[0] ?? ""];
  if (order?.kind === "stop") return order.reason ? ["failed", order.reason] : ["cancelled", ""];
  if (standing.status === "failed" || standing.status === "paused") return [standing.status, standing.detail];
  if (hasEnded(standing)) return ["cancelled", ""];
  if (holdOf(entry)?.for === "landing") return [draft.get("project").batch.includes(run) ? "merging" : "queued", ""];
  if (awaited) return ["waiting", `for "${titleOf(awaited, 60)}"`];
  if (order?.kind === "return") return ["working", `sent back: ${order.reason}`];
  return [standing.isPlanned ? "working" : "planning", standing.fault ? `held up by a fault: ${standing.fault}` : ""];
}

/** A list of runs shows a project's changes where it shows another run's components. */
function talliedAs({ state }: QueueEntry): ComponentState {
  return state === "landed" ? "accepted" : state === "failed" ? state : "waiting";
}

/** Tells whoever follows the project where a change now stands, if that has changed. */
export function announceEntry(draft: Draft, run: string, awaited?: Entry): void {
  const entry = draft.get("entry", run);
  const { number, returns, landed, standing } = entry;
  const [state, detail] = stateOf(draft, entry, awaited);
  const shown: QueueEntry = {
    ...{ run, number, title: titleOf(entry), state, detail, returns },
    pause: state === "paused" ? standing.pause?.reason : undefined,
    unmet: landed?.unmet ?? [],
    spending: standing.spending,
  };
  if (canonical(shown) === canonical(entry.shown)) return;
  draft.patch("entry", run, { shown });
  count(draft, entry.shown && talliedAs(entry.shown), talliedAs(shown));
  draft.emit("change.moved", shown);
}

/** Keeps the list of open changes, and tells of one that is over. */
export function relist(draft: Draft, run: string): void {
  const entry = draft.get("entry", run);
  const { open } = draft.get("project");
  if (isOver(entry)) announceEntry(draft, run);
  if (open.includes(run) !== isOver(entry)) return;
  const others = open.filter((other) => other !== run);
  const numberOf = (it: string): number => draft.get("entry", it).number;
  draft.patch("project", "", {
    open: isOver(entry) ? others : [...others, run].sort((a, b) => numberOf(a) - numberOf(b)),
  });
}

export function giveOrder(draft: Draft, run: string, order: Order): void {
  draft.patch("entry", run, { order });
  relist(draft, run);
}
