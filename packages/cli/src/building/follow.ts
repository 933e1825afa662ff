import { applyEvent, type Client, type RunView } from "@planmesh/client";
import type { RunEvent } from "@planmesh/contracts";
import type { Context } from "../context.ts";
import { openProgress } from "../display/progress.ts";
import { EXIT } from "../exit.ts";

export interface Following {
  /** Events up to this sequence were shown by an earlier command. */
  shownUntil?: number;
  record?: (event: RunEvent) => void;
}

/** Shows a run until it ends or pauses, or the user interrupts. */
export async function followRun(
  { output, signal }: Context,
  client: Client,
  view: RunView,
  { shownUntil = 0, record }: Following = {},
): Promise<void> {
  const progress = openProgress(view, output);
  try {
    for await (const event of client.followToRest(view.run, { after: view.sequence, signal })) {
      applyEvent(view, event);
      record?.(event);
      if (event.sequence > shownUntil) progress.show(event);
    }
  } finally {
    progress.close();
  }
}

const PAUSE_EXITS = {
  questions: EXIT.waiting,
  approval: EXIT.waiting,
  budget: EXIT.budget,
  configuration: EXIT.usage,
  "dead-letters": EXIT.failed,
} as const;

export function exitOf({ status, pause, failure }: RunView): number {
  if (status === "succeeded") return EXIT.done;
  if (status === "running") return EXIT.interrupted;
  if (pause) return PAUSE_EXITS[pause.reason];
  return failure?.cause === "input" ? EXIT.usage : EXIT.failed;
}
