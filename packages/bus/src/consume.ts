import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "@planmesh/contracts";
import { type ConsumerMessages, type JsMsg, millis, type NatsError } from "nats";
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
  /** Why the queue can't be read: the server denies it to this user, or does not serve it. It is asked until it does. */
  readonly problem: string | undefined;
  /** Takes no more messages, and waits for those in progress. After `graceMs` they are aborted and handed back. */
  drain(graceMs: number): Promise<void>;
}

const PULL_MS = 5_000;
/** A cluster fails a request or two while it elects a leader. */
const FAILURES_TOLERATED = 2;

/** The one place that pulls, sends heartbeats, acknowledges and drains. It asks for one message for each free slot. */
export function consume(bus: Bus, { queue, slots, logger, handle }: ConsumeOptions): Consumption {
  const inProgress = new Map<AbortController, Promise<void>>();
  const stopping = new AbortController();
  let pull: ConsumerMessages | undefined;
  let problem: string | undefined;
  let failures = 0;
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
    if (problem) logger.info({ stream: queue.stream }, "the queue is served again");
    [problem, failures] = [undefined, 0];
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

  function problemOf(error: unknown): string | undefined {
    const refusal = refusalOf(bus, error);
    // A queue that is missing is the orchestrator's to make.
    const isMissing = (error as NatsError | undefined)?.api_error?.code === 404;
    if (refusal || isMissing || ++failures <= FAILURES_TOLERATED) return refusal;
    return `JetStream does not serve ${queue.stream} (${messageOf(error)}). Check that it is on, and that most of the stream's servers are up.`;
  }

  const pulling = (async (): Promise<void> => {
    while (!stopping.signal.aborted && !bus.connection.isClosed()) {
      await pullUntilEmpty().catch(async (error: unknown) => {
        const found = problemOf(error);
        if (!found) logger.debug({ error: messageOf(error) }, "waiting for the queue");
        else if (!problem) logger.error({ error: found }, "the queue can't be read");
        problem = found;
        await delay(found ? 1_000 : 250, undefined, { signal: stopping.signal }).catch(() => {});
      });
    }
  })();

  return {
    get busy(): number {
      return inProgress.size;
    },
    get problem(): string | undefined {
      return problem;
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
