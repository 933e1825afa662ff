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
  // A user without the dangerous commands may not ask.
  const info = await redis.info().catch(() => undefined);
  if (info === undefined)
    return logger.warn("Redis does not show its settings: make sure of noeviction and appendonly");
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

/** Replies of a server that is up and takes no writes, each with its cause and fix. None comes after a script's first write. */
const STATES: [RegExp, string][] = [
  [/\bOOM command/, "Redis is at its maxmemory. Raise that, or free some of its memory"],
  [/\b(READONLY|MASTERDOWN) /, "Redis is a read-only replica. Promote it, or point REDIS_URL at the primary"],
  [/\bMISCONF /, "Redis can't write to its disk. Free some space there"],
  [/\bNOREPLICAS /, "Redis has fewer replicas than its min-replicas-to-write. Bring them back"],
];

/** What ioredis takes for "reconnect, and send the command again". */
const SEND_AGAIN = 2;

const LOST =
  "The orchestrator has lost its connection to Redis, and is retrying. Check the server at its REDIS_URL, then try again.";

export interface RedisConnection {
  redis: Redis;
  /** Why Redis can't be used now, and the fix. */
  problem(): string | undefined;
  /** Resolves once Redis would take a write. */
  check(): Promise<void>;
}

/**
 * Waits for a server that is not up yet, and reconnects for ever. Commands wait meanwhile. A server that refuses
 * writes is treated as one that is down, and to reconnect also finds a new primary under the same name.
 */
export async function connectRedis(environment: Environment, logger: Logger): Promise<RedisConnection> {
  if (!environment.REDIS_URL) throw new InputError("REDIS_URL is not set. The orchestrator keeps its state there.");
  let state: string | undefined;
  const redis = new Redis(environment.REDIS_URL, {
    ...(environment.REDIS_PASSWORD && { password: environment.REDIS_PASSWORD }),
    maxRetriesPerRequest: null,
    retryStrategy: (attempts) => (state ? 1_000 : Math.min(attempts * 50, 1_000)),
    reconnectOnError({ message }) {
      const cause = STATES.find(([pattern]) => pattern.test(message))?.[1];
      if (!cause) return false;
      const found = `${cause}; work waits until then.`;
      if (found !== state) logger.error({ error: found }, "Redis takes no writes");
      state = found;
      return SEND_AGAIN;
    },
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
  return {
    redis,
    problem: () => state ?? (redis.status === "ready" ? undefined : LOST),
    async check() {
      // The key never exists, so nothing is written.
      await redis.set("planmesh:writable", "", "XX");
      if (state) logger.info("Redis takes writes again");
      state = undefined;
    },
  };
}
