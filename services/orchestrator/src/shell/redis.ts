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

/** A refusal that waiting would not cure. After a refused SELECT, ioredis would carry on in database 0. */
function refusalOf(error: Error & { command?: { name: string } }): InputError | undefined {
  if (/WRONGPASS|NOAUTH/.test(error.message)) return new InputError("Redis refused the password in REDIS_URL.");
  if (error.command?.name !== "select" || !/^(ERR|NOPERM)/.test(error.message)) return undefined;
  return new InputError(
    `Redis refused the database number in REDIS_URL: ${error.message}. Name one that it has, or leave it out.`,
  );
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
    if (Number.isNaN(redis.options.db))
      reject(new InputError("The database in REDIS_URL is not a number. Write it as redis://host:6379/0."));
    redis.once("ready", resolve);
    redis.on("error", (error) => {
      const refusal = refusalOf(error);
      if (!refusal) return logger.warn({ error: messageOf(error) }, "Redis is not reachable");
      logger.error({ error: refusal.message }, "Redis refuses the connection");
      reject(refusal);
    });
  }).catch((error: unknown) => {
    redis.disconnect();
    throw error;
  });
  await warnOfLosses(redis, logger);
  return redis;
}
