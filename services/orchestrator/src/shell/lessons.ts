import { Lesson } from "@planmesh/contracts";
import type { Redis } from "ioredis";

const DAY_MS = 24 * 60 * 60_000;
const KEPT_MS = 30 * DAY_MS;
const KEPT_LESSONS = 200;

/** Limits and prices change with a server's start or an account's tier, and nothing would show that they had. */
function lifeOf(lesson: Lesson): number {
  return "refuses" in lesson || lesson.measure === "outputNeeded" ? KEPT_MS : DAY_MS;
}

/** Adds to a model's lessons, which are scored by their expiry, and gives those that still hold. */
export async function shareLessons(redis: Redis, model: string, learned: readonly Lesson[]): Promise<Lesson[]> {
  const [key, now] = [`planmesh:lessons:${model}`, Date.now()];
  if (learned.length > 0) {
    await redis.zadd(key, ...learned.flatMap((lesson) => [now + lifeOf(lesson), JSON.stringify(lesson)]));
    await Promise.all([redis.zremrangebyrank(key, 0, -KEPT_LESSONS - 1), redis.pexpire(key, KEPT_MS)]);
  }
  // A newer orchestrator may have stored kinds that this one does not know.
  return (await redis.zrangebyscore(key, now, "+inf")).flatMap((text) => Lesson.safeParse(JSON.parse(text)).data ?? []);
}
