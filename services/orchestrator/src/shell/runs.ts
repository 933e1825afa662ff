import { InputError, messageOf, NotFoundError, type RunSummary, TooManyError } from "@planmesh/contracts";
import { LRUCache } from "lru-cache";
import { tick } from "../rules/commands.ts";
import type { Rule } from "../rules/decide.ts";
import { type Run, STATE_VERSION } from "../rules/state.ts";
import { hasEnded, summaryOf } from "../rules/status.ts";
import { UPLOADS } from "./files/uploads.ts";
import { keyOf } from "./redis.ts";
import { defineCommit, newerState, RunStore, type StoreContext } from "./run-store.ts";

/** Every run, by the time of its start. */
const ALL = "planmesh:runs";
/** The runs that the sweep must look at, by the time at which they were added. */
const ACTIVE = "planmesh:active";
/** A run is indexed just before its first commit, so a missing one is only given up on after this long. */
const BIRTH_MS = 60_000;

const ADMIT = `
if redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[1]) and not redis.call('ZSCORE', KEYS[1], ARGV[3]) then return 0 end
redis.call('ZADD', KEYS[1], ARGV[2], ARGV[3])
return 1`;

/** All runs: their stores, and the indexes over them. */
export class Runs {
  private readonly stores: LRUCache<string, RunStore>;

  constructor(
    private readonly context: StoreContext,
    private readonly maxActive: number,
  ) {
    this.stores = new LRUCache({ max: maxActive + 50 });
    defineCommit(context.redis);
  }

  apply<Reply>(run: string, cause: string, rule: Rule<Reply>): Promise<Reply> {
    return this.store(run).apply(cause, rule);
  }

  /** For a rule that starts a run, or may bring an ended one back. */
  async activate(run: string, cause: string, rule: Rule<void>, { create }: { create: boolean }): Promise<void> {
    const { redis } = this.context;
    const isNew = create && !(await redis.exists(keyOf(run, "state")));
    const index = (): Promise<unknown> =>
      Promise.all([redis.zadd(ACTIVE, Date.now(), run), create && redis.zadd(ALL, "NX", Date.now(), run)]);
    if (isNew) await this.admit(run);
    await index();
    try {
      await this.store(run).apply(cause, rule, create);
    } catch (error) {
      if (!(await redis.exists(keyOf(run, "state"))))
        await Promise.all([redis.zrem(ACTIVE, run), redis.zrem(ALL, run)]);
      throw error;
    }
    // A sweep may have dropped it in between.
    await Promise.all([index(), redis.hdel(UPLOADS, run)]);
  }

  private async admit(run: string): Promise<void> {
    const takePlace = (): Promise<unknown> =>
      this.context.redis.eval(ADMIT, 1, ACTIVE, this.maxActive, Date.now(), run);
    if (await takePlace()) return;
    const ended = (await this.active()).filter(hasEnded);
    await Promise.all(ended.map((summary) => this.sweepRun(summary.run, false)));
    if (await takePlace()) return;
    throw new TooManyError(
      `The limit of ${this.maxActive} unfinished runs (PLANMESH_MAX_RUNS) is reached. Wait, or cancel some.`,
    );
  }

  async find(run: string): Promise<Run | undefined> {
    const [version, text] = await this.context.redis.hmget(keyOf(run, "state"), "version", "run:");
    if (!version) return undefined;
    if (Number(version) > STATE_VERSION) throw newerState(run, version);
    return JSON.parse(text ?? "") as Run;
  }

  async summary(run: string): Promise<RunSummary> {
    const found = await this.find(run);
    if (!found) throw new NotFoundError(`There is no run ${run}. List them with: planmesh runs`);
    return summaryOf(found);
  }

  async list(offset: number, limit: number): Promise<RunSummary[]> {
    return this.summaries(await this.context.redis.zrevrange(ALL, offset, offset + limit - 1));
  }

  async active(): Promise<RunSummary[]> {
    return this.summaries(await this.context.redis.zrevrange(ACTIVE, 0, -1));
  }

  /** Expires permits, publishes what an outbox still holds, re-issues lost tasks and tidies the indexes. */
  async sweep(messagesLost: boolean): Promise<void> {
    const { redis } = this.context;
    await Promise.all((await redis.zrevrange(ACTIVE, 0, -1)).map((run) => this.sweepRun(run, messagesLost)));
    for (const index of [ACTIVE, ALL]) {
      const oldest = await redis.zrangebyscore(index, 0, Date.now() - BIRTH_MS, "LIMIT", 0, this.maxActive + 100);
      const present = await Promise.all(oldest.map((run) => redis.exists(keyOf(run, "state"))));
      const expired = oldest.filter((_, place) => !present[place]);
      if (expired.length > 0) await redis.zrem(index, ...expired);
    }
  }

  private async sweepRun(run: string, messagesLost: boolean): Promise<void> {
    const { redis, logger } = this.context;
    const isOver: Rule<boolean> = (draft) => hasEnded(draft.run) && draft.run.reserved.permits === 0;
    const store = this.store(run);
    try {
      const [over, project] = await store.apply("sweep", (draft) => {
        tick(draft, messagesLost);
        return [isOver(draft), draft.run.project] as const;
      });
      if (project) await this.context.exchange(run);
      // A rule is answered before its messages are published, and the next one waits for that.
      if (!over || !(await store.apply("sweep", isOver)) || !store.flushed) return;
      await redis.zrem(ACTIVE, run);
      if (await store.apply("sweep", isOver)) this.stores.delete(run);
      else await redis.zadd(ACTIVE, Date.now(), run);
    } catch (error) {
      if (!(error instanceof NotFoundError)) logger.warn({ run, error: messageOf(error) }, "a run could not be swept");
    }
  }

  /** Leaves out runs that have expired, and those of a newer Planmesh. */
  private async summaries(names: readonly string[]): Promise<RunSummary[]> {
    const found = await Promise.all(
      names.map((run) =>
        this.summary(run).catch((error: unknown) => {
          if (error instanceof NotFoundError || error instanceof InputError) return [];
          throw error;
        }),
      ),
    );
    return found.flat();
  }

  private store(run: string): RunStore {
    const store = this.stores.get(run) ?? new RunStore(run, this.context);
    this.stores.set(run, store);
    return store;
  }
}
