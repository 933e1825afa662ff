import { type Bus, ensureStreams, type Logger, type StreamSettings, submissionsAreFull } from "@planmesh/bus";
import { messageOf } from "@planmesh/contracts";
import type { Redis } from "ioredis";
import type { Runs } from "./runs.ts";

/** To forget a server costs one needless re-issue. */
const REMEMBER_SERVER_MS = 90 * 24 * 60 * 60_000;
const FAILURES_TOLERATED = 1;
const FULL = "the queue of submissions is full, and more are refused: raise PLANMESH_MAX_WAITING, or add orchestrators";

/**
 * Keeps JetStream in step with Redis. A NATS server that no replica has dealt with may be back from a crash
 * without its latest writes, so the consumers are replaced and every outstanding task is issued again.
 */
export class StreamKeeper {
  /** The generation of the streams. Empty until the first pass. */
  generation = "";

  /** Why the streams can't be kept, after more failures in a row than a cluster's election causes. */
  problem: string | undefined;
  private failures = 0;
  private wasFull = false;

  constructor(
    private readonly bus: Bus,
    private readonly redis: Redis,
    private readonly settings: StreamSettings,
    private readonly logger: Logger,
  ) {}

  async pass(runs: Runs): Promise<void> {
    try {
      await this.keep(runs);
      if (this.problem) this.logger.info("the streams are in order again");
      [this.problem, this.failures] = [undefined, 0];
    } catch (error) {
      if (++this.failures > FAILURES_TOLERATED) {
        const found = `The streams can't be set up: ${messageOf(error)}. NATS needs JetStream, with most of its servers up, and this user the orchestrator's rights.`;
        if (!this.problem) this.logger.error({ error: found }, "the streams can't be kept");
        this.problem = found;
      }
      throw error;
    }
  }

  private async keep(runs: Runs): Promise<void> {
    const { bus, redis } = this;
    if (bus.server === undefined) throw new Error("NATS is not connected");
    const key = `planmesh:server:${bus.server}`;
    const renew = !(await redis.exists(key));
    const occasion = { renew, update: this.generation === "" };
    this.generation = await bus.unlessReconnected(ensureStreams(bus, this.settings, occasion));
    await runs.sweep(renew);
    if (renew) await redis.set(key, "", "PX", REMEMBER_SERVER_MS);
    const isFull = await bus.unlessReconnected(submissionsAreFull(bus));
    if (isFull && !this.wasFull) this.logger.error(FULL);
    this.wasFull = isFull;
  }
}
