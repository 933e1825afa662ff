import { once } from "node:events";
import type { ServerResponse } from "node:http";
import type { Logger } from "@planmesh/bus";
import type { Client } from "@planmesh/client";
import { InputError, messageOf } from "@planmesh/contracts";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { Refusal } from "./failures.ts";
import { Feed } from "./feed.ts";
import { SECURITY_HEADERS } from "./guard.ts";
import { runOf } from "./request-routes.ts";

const SUBSCRIBERS_AT_MOST = 1_000;
/** Keeps proxies from closing a quiet stream, and lets a page tell a quiet run from a dead connection. */
const HEARTBEAT_MS = 10_000;
/** A subscriber that takes nothing for this long is cut off. It can resume where it was. */
const STALL_MS = 60_000;

function startOf({ headers, query }: FastifyRequest): number {
  const given = String(headers["last-event-id"] || ((query as { after?: unknown }).after ?? 0));
  if (/^\d{1,15}$/.test(given)) return Number(given);
  throw new InputError(`Last-Event-ID and "after" are the sequence of an event, not ${JSON.stringify(given)}.`);
}

/** Writes a batch only when the one before has been taken, so a slow reader holds one batch at most. */
async function pump(feed: Feed, response: ServerResponse, start: number): Promise<void> {
  const closed = new AbortController();
  const heartbeat = setInterval(() => response.writableNeedDrain || response.write(":\n\n"), HEARTBEAT_MS);
  response.once("close", () => closed.abort());
  feed.subscribers++;
  try {
    for (let after = start; !response.destroyed; ) {
      const batch = await feed.read(after, closed.signal);
      if (response.destroyed) return;
      after = batch.last;
      if (response.write(batch.frames)) continue;
      const stall = setTimeout(() => response.destroy(), STALL_MS);
      await once(response, "drain", { signal: closed.signal }).finally(() => clearTimeout(stall));
    }
  } finally {
    clearInterval(heartbeat);
    feed.subscribers--;
  }
}

/** A run's events as server-sent events: the history, then live ones, with none missing or doubled. */
export function streamRoute(app: FastifyInstance, client: Client, logger: Logger): void {
  const feeds = new Map<string, Feed>();
  const subscribers = new Set<ServerResponse>();

  app.addHook("preClose", async () => {
    for (const response of subscribers) response.destroy();
  });

  app.get("/api/runs/:run/stream", { exposeHeadRoute: false }, async (request, reply) => {
    const [run, start] = [runOf(request), startOf(request)];
    const { sequence } = await client.query("status", { run });
    if (start > sequence) throw new InputError(`Run ${run} has ${sequence} events, so it can't resume after ${start}.`);
    if (subscribers.size >= SUBSCRIBERS_AT_MOST) {
      throw new Refusal(
        "too-many",
        `This gateway has its ${SUBSCRIBERS_AT_MOST} subscribers. Close one, or start another.`,
      );
    }
    const response = reply.hijack().raw;
    response.writeHead(200, {
      ...SECURITY_HEADERS,
      "content-type": "text/event-stream; charset=utf-8",
      "x-accel-buffering": "no",
      "planmesh-sequence": sequence,
    });
    response.write("retry: 1000\n\n");

    const known = feeds.get(run);
    const feed = known && !known.failure ? known : new Feed(client, run, sequence);
    feeds.set(run, feed);
    subscribers.add(response);
    await pump(feed, response, start).catch((error: unknown) => {
      if (!response.destroyed) logger.warn({ run, error: messageOf(error) }, "an event stream ended");
    });
    response.destroy();
    subscribers.delete(response);
    if (feed.subscribers > 0) return;
    feed.close();
    if (feeds.get(run) === feed) feeds.delete(run);
  });
}
