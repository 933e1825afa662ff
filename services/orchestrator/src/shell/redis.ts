import type { Logger } from "@planmesh/bus";
import { InputError, messageOf } from "@planmesh/contracts";
import type { Environment } from "@planmesh/settings";
import { Redis } from "ioredis";

type RunPart = "state" | "changes" | "events" | "outbox" | "files";

/** A run's keys share a hash tag, so one script may touch them all in Redis Cluster too. */
export function keyOf(run: string, part: RunPart): string {
  return `planmesh:{${run}}:${part}`;
}

async function warnOfLosses(redis: Redis, logger: Logger): Promise<void> {
  const info = await redis.info();
  if (!info.includes("maxmemory_policy:noeviction"))
    logger.warn("Redis may evict runs: set maxmemory-policy noeviction");
  if (!info.includes("aof_enabled:1"))
    logger.warn("Redis may lose runs in a restart: set appendonly yes, appendfsync always");
}

/** Waits for a server that is not up yet, and reconnects for ever. Commands wait meanwhile. */
export async function connectRedis(environment: Environment, logger: Logger): Promise<Redis> {
  if (!environment.REDIS_URL) throw new InputError("REDIS_URL is not set. The orchestrator keeps its state there.");
  const redis = new Redis(environment.REDIS_URL, {
    ...(environment.REDIS_PASSWORD && { password: environment.REDIS_PASSWORD }),
    maxRetriesPerRequest: null,
    retryStrategy: (attempts) => Math.min(attempts * 50, 1_000),
  });
  await new Promise<void>((resolve, reject) => {
    redis.once("ready", resolve);
    redis.on("error", (error) => {
      logger.warn({ error: messageOf(error) }, "Redis is not reachable");
      if (/WRONGPASS|NOAUTH/.test(messageOf(error))) reject(new InputError("Redis refused the password in REDIS_URL."));
    });
  }).catch((error: unknown) => {
    redis.disconnect();
    throw error;
  });
  await warnOfLosses(redis, logger);
  return redis;
}
