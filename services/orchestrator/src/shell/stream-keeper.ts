import { type Bus, ensureStreams, type StreamSettings } from "@planmesh/bus";
import type { Redis } from "ioredis";
import type { Runs } from "./runs.ts";

/** To forget a server costs one needless re-issue. */
const REMEMBER_SERVER_MS = 90 * 24 * 60 * 60_000;

/**
 * Keeps JetStream in step with Redis. A NATS server that no replica has dealt with may be back from a crash
 * without its latest writes, so the consumers are replaced and every outstanding task is issued again.
 */
export class StreamKeeper {
  /** The generation of the streams. Empty until the first pass. */
  generation = "";

  constructor(
    private readonly bus: Bus,
    private readonly redis: Redis,
    private readonly settings: StreamSettings,
  ) {}

  async pass(runs: Runs): Promise<void> {
    const { bus, redis } = this;
    if (bus.server === undefined) throw new Error("NATS is not connected");
    const key = `planmesh:server:${bus.server}`;
    const renew = !(await redis.exists(key));
    const occasion = { renew, update: this.generation === "" };
    this.generation = await bus.unlessReconnected(ensureStreams(bus, this.settings, occasion));
    await runs.sweep(renew);
    if (renew) await redis.set(key, "", "PX", REMEMBER_SERVER_MS);
  }
}
