import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "@planmesh/contracts";
import { type ConsumerMessages, type JsMsg, millis } from "nats";
import type { Bus } from "./bus.ts";
import type { Logger } from "./logger.ts";
import { refusalOf } from "./rights.ts";
import type { Queue } from "./streams.ts";

export interface Delivery {
  subject: string;
  bytes: Uint8Array;
  /** The same on each delivery of one message. */
  id: string;
  /** 1 on the first delivery. */
  count: number;
}

/** What becomes of a message: it is done with, or it is delivered again after a delay. */
export type Disposition = "done" | { retryInMs: number };

export interface ConsumeOptions {
  queue: Queue;
  slots: number;
  logger: Logger;
  handle(delivery: Delivery, signal: AbortSignal): Promise<Disposition>;
}

export interface Consumption {
  readonly busy: number;
  /** The server denies this user the queue. It is asked again until that is mended. */
  readonly refused: boolean;
  /** Takes no more messages, and waits for those in progress. After `graceMs` they are aborted and handed back. */
  drain(graceMs: number): Promise<void>;
}

const PULL_MS = 5_000;

/** The one place that pulls, sends heartbeats, acknowledges and drains. It asks for one message for each free slot. */
export function consume(bus: Bus, { queue, slots, logger, handle }: ConsumeOptions): Consumption {
  const inProgress = new Map<AbortController, Promise<void>>();
  const stopping = new AbortController();
  let pull: ConsumerMessages | undefined;
  let refused = false;
  let wake = (): void => {};
  const stopListening = bus.onReconnect(() => pull?.stop());

  async function work(message: JsMsg, heartbeatMs: number, signal: AbortSignal): Promise<void> {
    // An acknowledgement names a sequence, which a restarted server may have given to another message.
    const sender = bus.server;
    const mayAnswer = (): boolean => sender !== undefined && bus.server === sender && !bus.connection.isClosed();
    const heartbeat = setInterval(() => mayAnswer() && message.working(), heartbeatMs);
    const { streamSequence, timestampNanos, redeliveryCount: count } = message.info;
    const id = message.headers?.get("Nats-Msg-Id") || `${timestampNanos}-${streamSequence}`;
    const disposition = await handle({ subject: message.subject, bytes: message.data, id, count }, signal).catch(
      (error: unknown): Disposition => {
        if (signal.aborted) return { retryInMs: 0 };
        logger.warn({ subject: message.subject, error: messageOf(error) }, "a message will be delivered again");
        return { retryInMs: Math.min(250 * 2 ** count, 10_000) };
      },
    );
    clearInterval(heartbeat);
    if (!mayAnswer()) return;
    if (disposition === "done") message.ack();
    else message.nak(disposition.retryInMs);
  }

  /** Pulls until a pull comes back empty. The consumer is then looked up anew, since it may have been replaced. */
  async function pullUntilEmpty(): Promise<void> {
    const consumer = await bus.unlessReconnected(bus.jetStream.consumers.get(queue.stream, queue.consumer));
    refused = false;
    const heartbeatMs = millis((await consumer.info(true)).config.ack_wait ?? 0) / 3;
    for (let received = true; received && !stopping.signal.aborted; ) {
      if (inProgress.size >= slots) {
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
        continue;
      }
      received = false;
      pull = await consumer.fetch({ max_messages: slots - inProgress.size, expires: PULL_MS });
      if (stopping.signal.aborted) pull.stop();
      for await (const message of pull) {
        received = true;
        const abort = new AbortController();
        const pending = work(message, heartbeatMs, abort.signal).finally(() => {
          inProgress.delete(abort);
          wake();
        });
        inProgress.set(abort, pending);
      }
    }
  }

  const pulling = (async (): Promise<void> => {
    while (!stopping.signal.aborted && !bus.connection.isClosed()) {
      await pullUntilEmpty().catch(async (error: unknown) => {
        const refusal = refusalOf(bus, error);
        if (!refusal) logger.debug({ error: messageOf(error) }, "waiting for the queue");
        else if (!refused) logger.error({ error: refusal }, "NATS refuses the queue");
        refused = refusal !== undefined;
        await delay(refused ? 1_000 : 250, undefined, { signal: stopping.signal }).catch(() => {});
      });
    }
  })();

  return {
    get busy(): number {
      return inProgress.size;
    },
    get refused(): boolean {
      return refused;
    },
    async drain(graceMs: number): Promise<void> {
      stopping.abort();
      stopListening();
      pull?.stop();
      wake();
      if (bus.connected) await pulling;
      const deadline = setTimeout(() => {
        for (const abort of inProgress.keys()) abort.abort();
      }, graceMs);
      await Promise.all(inProgress.values());
      clearTimeout(deadline);
    },
  };
}
