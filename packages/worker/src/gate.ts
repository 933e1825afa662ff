import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { type TaskContext, TaskWithdrawn } from "@planmesh/bus";
import { ModelReply, NotFoundError, type Usage } from "@planmesh/contracts";
import type { Gate } from "@planmesh/model";

/** A reply has been paid for by the time it is settled, so its worker outwaits a long outage. */
const RETRY_SETTLING_MS = 10 * 60_000;
const LONGEST_POLL_MS = 500;

export interface GateHooks {
  /** The orchestrator no longer wants the reply that is being received. */
  onWithdrawn(): void;
  onUsage(usage: Usage): void;
}

/** Gets a permit from the orchestrator before each request, keeps it alive, and settles it afterwards. */
export function permitGate({ task: { run, task, attempt }, bus, signal }: TaskContext, hooks: GateHooks): Gate {
  const options = { run, signal, retryForMs: 60_000 };
  return async (request) => {
    const permit = randomUUID();
    for (let pollMs = 20; ; pollMs = Math.min(pollMs * 2, LONGEST_POLL_MS)) {
      const reply = await bus
        .request("acquirePermit", { ...request, run, task, attempt, permit }, options)
        .catch((error: unknown) => {
          throw error instanceof NotFoundError ? new TaskWithdrawn() : error;
        });
      if (reply.answer === "withdrawn") throw new TaskWithdrawn();
      if (reply.answer === "stored") return { stored: await bus.files.readJson(run, reply.reply, ModelReply) };
      if (reply.answer === "wait") {
        await delay(pollMs, undefined, { signal });
        continue;
      }
      const renewal = setInterval(
        () => {
          bus.request("renewPermit", { run, permit }, { run, retryForMs: 0 }).then(
            ({ wanted }) => wanted || hooks.onWithdrawn(),
            // A permit that can't be renewed lapses, and is set right when it is settled.
            () => {},
          );
        },
        Math.min(reply.leaseMs / 3, 5_000),
      );
      return {
        permit: {
          outputTokens: reply.outputTokens,
          async settle(outcome): Promise<void> {
            const usage = outcome.usage ?? outcome.reply?.usage;
            if (usage) hooks.onUsage(usage);
            const retrying = { run, signal, retryForMs: RETRY_SETTLING_MS };
            await bus
              .request("settlePermit", { ...outcome, run, permit }, retrying)
              .finally(() => clearInterval(renewal));
          },
        },
      };
    }
  };
}
