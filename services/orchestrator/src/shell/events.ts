import type { RunEvent } from "@planmesh/contracts";
import type { Redis } from "ioredis";
import { keyOf } from "./redis.ts";

const PAGE_EVENTS = 500;
const PAGE_BYTES = 700_000;

/** A page of a run's events, and the sequence of its newest. */
export async function eventsAfter(
  redis: Redis,
  run: string,
  after: number,
): Promise<{ events: RunEvent[]; last: number }> {
  const key = keyOf(run, "events");
  const [page, last] = await Promise.all([redis.lrange(key, after, after + PAGE_EVENTS - 1), redis.llen(key)]);
  let bytes = 0;
  const fitting = page.filter((text, index) => {
    bytes += Buffer.byteLength(text);
    return index === 0 || bytes < PAGE_BYTES;
  });
  return { events: fitting.map((text) => JSON.parse(text) as RunEvent), last };
}
