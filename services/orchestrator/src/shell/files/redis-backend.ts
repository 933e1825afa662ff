import type { Redis } from "ioredis";
import { type Backend, inPages } from "./backend.ts";

// The braces put all content in one slot, for a Redis in cluster mode. No run has such a name.
const KEPT = "planmesh:{.files}:content:";
const TRASHED = "planmesh:{.files}:trash:";
const PAGE_KEYS = 1_000;

/** Moves keys to the first prefix from the second, and says which are there now. */
const MOVE = `
local found = {}
for index = 3, #ARGV do
  local to, from = ARGV[1] .. ARGV[index], ARGV[2] .. ARGV[index]
  if redis.call('EXISTS', from) == 1 then redis.call('RENAME', from, to) end
  found[index - 2] = redis.call('EXISTS', to)
end
return found`;

/** Content that all replicas share. */
export class RedisBackend implements Backend {
  constructor(private readonly redis: Redis) {}

  async has(keys: readonly string[]): Promise<boolean[]> {
    return (await this.move(KEPT, TRASHED, keys)).map(Boolean);
  }

  async get(keys: readonly string[]): Promise<(Buffer | undefined)[]> {
    const read = (): Promise<(Buffer | null)[]> =>
      inPages(keys, PAGE_KEYS, (page) => this.redis.mgetBuffer(page.map((key) => KEPT + key)));
    const values = await read();
    const isRestored = (await this.has(keys.filter((_, place) => !values[place]))).includes(true);
    return (isRestored ? await read() : values).map((value) => value ?? undefined);
  }

  async put(entries: ReadonlyMap<string, Buffer>): Promise<void> {
    await Promise.all([...entries].map(([key, bytes]) => this.redis.set(KEPT + key, bytes)));
  }

  async list(): Promise<{ kept: string[]; trashed: string[] }> {
    const under = async (prefix: string): Promise<string[]> => {
      const pages: string[][] = await this.redis.scanStream({ match: `${prefix}*`, count: PAGE_KEYS }).toArray();
      return pages.flat().map((key) => key.slice(prefix.length));
    };
    return { kept: await under(KEPT), trashed: await under(TRASHED) };
  }

  async trash(keys: readonly string[]): Promise<void> {
    await this.move(TRASHED, KEPT, keys);
  }

  async purge(keys: readonly string[]): Promise<void> {
    await inPages(keys, PAGE_KEYS, async (page) => [await this.redis.unlink(page.map((key) => TRASHED + key))]);
  }

  private move(to: string, from: string, keys: readonly string[]): Promise<number[]> {
    return inPages(keys, PAGE_KEYS, (page) => this.redis.eval(MOVE, 0, to, from, ...page) as Promise<number[]>);
  }
}
