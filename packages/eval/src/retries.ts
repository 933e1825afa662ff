import { setTimeout as sleep } from "node:timers/promises";
import { TransientError } from "@planmesh/contracts";

const TRIES = 6;
const FIRST_DELAY_MS = 1_000;
const LONGEST_DELAY_MS = 120_000;

/** Tries again after a passing fault of the endpoint, the registry or the sandbox, as Planmesh's own workers do. */
export async function withRetries<Value>(work: () => Promise<Value>, signal: AbortSignal): Promise<Value> {
  for (let tries = 1; ; tries++) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof TransientError) || tries === TRIES) throw error;
      const delayMs = error.retryAfterMs ?? FIRST_DELAY_MS * 2 ** (tries - 1);
      if (delayMs > LONGEST_DELAY_MS) throw error;
      await sleep(delayMs, undefined, { signal });
    }
  }
}
