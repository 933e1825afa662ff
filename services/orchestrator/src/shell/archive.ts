import { batchChunks, fromChunks, toChunks } from "@planmesh/bus";
import {
  CHUNK_BYTES,
  type Chunk,
  InputError,
  LIMITS,
  type Manifest,
  NotFoundError,
  type RunEvent,
} from "@planmesh/contracts";
import { hashOf } from "@planmesh/contracts/hash";
import type { Redis } from "ioredis";
import { keyOf } from "./redis.ts";

const PAGE_EVENTS = 500;
const PAGE_BYTES = 700_000;
/** How long files wait for the run that they were stored for. */
const UNCLAIMED_MS = 24 * 60 * 60_000;

/** Gives 0 if the chunks don't fit. A run that has started gets as much room again, for what it writes. */
const STORE_CHUNKS = `
local life, bytes = redis.call('PTTL', KEYS[1]), tonumber(redis.call('HGET', KEYS[2], 'bytes') or 0)
for index = 3, #ARGV, 2 do
  if redis.call('HEXISTS', KEYS[2], ARGV[index]) == 0 then bytes = bytes + math.floor(#ARGV[index + 1] * 3 / 4) end
end
if bytes > ARGV[2] * (life == -2 and 1 or 2) then return 0 end
redis.call('HSET', KEYS[2], 'bytes', bytes)
for index = 3, #ARGV, 2 do redis.call('HSETNX', KEYS[2], ARGV[index], ARGV[index + 1]) end
if life ~= -1 then redis.call('PEXPIRE', KEYS[2], life > 0 and life or ARGV[1]) end
return 1`;

export function chunkEntry({ hash, index, count, data }: Chunk): [field: string, value: string] {
  return [`${hash}:${index}`, `${count}:${data}`];
}

/** What is only ever added to a run: its files and its events. */
export class Archive {
  constructor(private readonly redis: Redis) {}

  async putChunks(run: string, chunks: readonly Chunk[]): Promise<void> {
    for (const { hash, index, count, data } of chunks) {
      if (index >= count) throw new InputError(`A file of ${count} parts, counted from 0, has no part ${index}.`);
      if ((count - 1) * CHUNK_BYTES >= LIMITS.fileBytes)
        throw new InputError(`A file is over the limit of ${LIMITS.fileBytes} bytes.`);
      if (count === 1 && hashOf(Buffer.from(data, "base64")) !== hash)
        throw new InputError(`A file does not match its hash, ${hash}.`);
    }
    const stored = await this.redis.eval(
      STORE_CHUNKS,
      2,
      keyOf(run, "state"),
      keyOf(run, "files"),
      UNCLAIMED_MS,
      LIMITS.projectBytes,
      ...chunks.flatMap(chunkEntry),
    );
    if (!stored) throw new InputError(`A project has at most ${LIMITS.projectBytes} bytes. Leave out large files.`);
  }

  /** The first path whose content was never stored. */
  async firstAbsent(run: string, files: Manifest): Promise<string | undefined> {
    const key = keyOf(run, "files");
    const present = await Promise.all(Object.values(files).map((hash) => this.redis.hexists(key, `${hash}:0`)));
    return Object.keys(files)[present.indexOf(0)];
  }

  async getChunks(run: string, wanted: readonly Pick<Chunk, "hash" | "index">[]): Promise<Chunk[]> {
    if (wanted.length === 0) return [];
    const values = await this.redis.hmget(keyOf(run, "files"), ...wanted.map(({ hash, index }) => `${hash}:${index}`));
    return wanted.map(({ hash, index }, place) => {
      const [count, data] = values[place]?.split(":") ?? [];
      if (data === undefined) throw new NotFoundError(`Run ${run} has no file ${hash}.`);
      return { hash, index, count: Number(count), data };
    });
  }

  async write(run: string, bytes: Uint8Array): Promise<string> {
    for (const batch of batchChunks(toChunks(bytes))) await this.putChunks(run, batch);
    return hashOf(bytes);
  }

  async read(run: string, hash: string): Promise<Uint8Array> {
    const first = await this.getChunks(run, [{ hash, index: 0 }]);
    const rest = Array.from({ length: (first[0]?.count ?? 1) - 1 }, (_, index) => ({ hash, index: index + 1 }));
    return fromChunks(hash, [...first, ...(await this.getChunks(run, rest))]);
  }

  async copy(from: string, to: string, hashes: readonly string[]): Promise<void> {
    const contents = await Promise.all([...new Set(hashes)].map((hash) => this.read(from, hash)));
    for (const batch of batchChunks(contents.flatMap(toChunks))) await this.putChunks(to, batch);
  }

  async events(run: string, after: number): Promise<{ events: RunEvent[]; last: number }> {
    const key = keyOf(run, "events");
    const [page, last] = await Promise.all([
      this.redis.lrange(key, after, after + PAGE_EVENTS - 1),
      this.redis.llen(key),
    ]);
    let bytes = 0;
    const fitting = page.filter((text, index) => {
      bytes += Buffer.byteLength(text);
      return index === 0 || bytes < PAGE_BYTES;
    });
    return { events: fitting.map((text) => JSON.parse(text) as RunEvent), last };
  }
}
