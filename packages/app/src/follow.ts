import { applyEvent, type Client, type RunView } from "@planmesh/client";
import type { RunEvent } from "@planmesh/contracts";
import type { Journal } from "@planmesh/repository";
import type { Decision, Request } from "./request.ts";

/** Shows a run until it ends or pauses, or the user interrupts. Events up to `shownUntil` were shown earlier. */
export async function followRun(
  { openProgress, signal }: Request,
  client: Client,
  view: RunView,
  { shownUntil = 0, record }: { shownUntil?: number; record?: (event: RunEvent) => void } = {},
): Promise<void> {
  const progress = await openProgress(view);
  try {
    for await (const event of client.followToRest(view.run, { after: view.sequence, signal })) {
      applyEvent(view, event);
      record?.(event);
      if (event.sequence > shownUntil || event.type === "planmesh.run.succeeded") progress.show(event);
    }
  } finally {
    progress.close();
  }
}

function send(client: Client, run: string, decision: Decision): Promise<string> {
  if ("answers" in decision) return client.command(run, "answer", decision);
  return client.command(run, decision.approved ? "approve" : "cancel", {});
}

/** Gets a paused run its decision, from the user or from whoever is first elsewhere. False if the user broke off. */
export async function getDecision({ ask, signal: stop }: Request, client: Client, view: RunView): Promise<boolean> {
  const over = new AbortController();
  const signal = AbortSignal.any([stop, over.signal]);
  const watching = (async (): Promise<void> => {
    for await (const event of client.follow(view.run, { after: view.sequence, signal })) {
      if (event.type === "planmesh.run.resumed" || event.type === "planmesh.run.cancelled") over.abort();
    }
  })();
  try {
    const decision = await ask?.(view, signal);
    if (decision) await send(client, view.run, decision);
    return decision !== undefined || over.signal.aborted;
  } finally {
    over.abort();
    await watching;
  }
}

/** Keeps a run's events in a folder, until it rests, so that `report` and `show` know of it there. */
export async function recordRun(journal: Journal, client: Client, run: string): Promise<void> {
  const record = journal.recorder(run);
  for await (const event of client.followToRest(run)) record(event);
}
