import { type Bus, parseJson, validate } from "@planmesh/bus";
import { RunEvent, RunId, SUBJECTS, TransientError } from "@planmesh/contracts";
import type { FollowOptions } from "./follow-options.ts";

/** Live events that are kept for a slow reader. It reads the rest from the history when it gets there. */
const BUFFERED_EVENTS = 256;
/** The last event before a silence could be missed unnoticed, so the history is asked now and then. */
const RECHECK_MS = 3_000;

/** A run's events in order, past and then live, with none missing or doubled. It ends when `signal` aborts. */
export async function* follow(bus: Bus, run: string, { after = 0, signal }: FollowOptions): AsyncGenerator<RunEvent> {
  const live = new Map<number, RunEvent>();
  let next = after + 1;
  let newest = Number.POSITIVE_INFINITY;
  let wake = (): void => {};
  const recheck = (): void => {
    newest = Number.POSITIVE_INFINITY;
    wake();
  };
  const unsubscribe = bus.subscribe(
    SUBJECTS.event(validate(RunId, run), ">"),
    (bytes) => validate(RunEvent, parseJson(bytes)),
    (event) => {
      newest = Math.max(newest, event.sequence);
      if (event.sequence >= next && event.sequence < next + BUFFERED_EVENTS) live.set(event.sequence, event);
      wake();
    },
  );
  const stopListening = bus.onReconnect(recheck);
  const timer = setInterval(recheck, RECHECK_MS);
  signal?.addEventListener("abort", recheck);

  async function history(): Promise<RunEvent[]> {
    newest = 0;
    try {
      const page = await bus.request("events", { run, after: next - 1 }, { run, signal });
      newest = Math.max(newest, page.last);
      return page.events;
    } catch (error) {
      if (signal?.aborted || (error instanceof TransientError && !bus.connection.isClosed())) return [];
      throw error;
    }
  }

  try {
    while (!signal?.aborted) {
      const buffered = live.get(next);
      if (!buffered && newest < next) {
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
        continue;
      }
      for (const event of buffered ? [buffered] : await history()) {
        live.delete(event.sequence);
        next = event.sequence + 1;
        yield event;
      }
    }
  } finally {
    clearInterval(timer);
    signal?.removeEventListener("abort", recheck);
    stopListening();
    if (!bus.connection.isClosed()) unsubscribe();
  }
}
