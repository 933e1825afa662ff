import { randomBytes } from "node:crypto";
import type { Environment } from "@planmesh/settings";
import { startNats } from "./nats.ts";
import { startRedis } from "./redis.ts";

export interface LocalServers {
  natsUrl: string;
  redisUrl: string;
  /** Gives the name of the first server to end. */
  exited?: Promise<string>;
  stop(): Promise<void>;
}

/** Both servers for one project, with new passwords. Redis keeps its data; JetStream, which only carries it, does not. */
export async function startServers(options: { folder: string; environment: Environment }): Promise<LocalServers> {
  const password = (): string => randomBytes(24).toString("hex");
  const starts = [
    startNats({ ...options, password: password() }),
    startRedis({ ...options, password: password() }),
  ] as const;
  const stop = async (): Promise<void> => {
    await Promise.allSettled(starts.map(async (start) => (await start).stop()));
  };
  try {
    const [nats, redis] = await Promise.all(starts);
    const exited = Promise.race([nats.exited.then(() => "nats"), redis.exited.then(() => "redis")]);
    return { natsUrl: nats.url, redisUrl: redis.url, exited, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
