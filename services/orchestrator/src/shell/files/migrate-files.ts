import { hashOf } from "@planmesh/contracts/hash";
import type { Redis } from "ioredis";
import { keyOf } from "../redis.ts";
import { inPages } from "./backend.ts";
import type { Contents } from "./contents.ts";
import { addReferences } from "./references.ts";

const PAGE_FILES = 20;

/**
 * State version 1 kept each run's own copy of its files, as `COUNT:BASE64` under `HASH:INDEX`, where the references are now.
 * This moves them to the shared content, and may be cut short or run twice at once. False if the run has no files at all.
 */
export async function migrateFiles(redis: Redis, contents: Contents, run: string): Promise<boolean> {
  const key = keyOf(run, "files");
  const fields = await redis.hkeys(key);
  const partsOf = new Map<string, string[]>();
  for (const field of fields) {
    const [hash = "", index] = field.split(":");
    if (index !== undefined) partsOf.set(hash, Object.assign(partsOf.get(hash) ?? [], { [index]: field }));
  }
  await inPages([...partsOf], PAGE_FILES, async (page) => {
    const files = new Map<string, Buffer>();
    for (const [hash, parts] of page) {
      const values = await redis.hmget(key, ...Object.values(parts));
      const bytes = Buffer.concat(values.map((value) => Buffer.from(value?.split(":")[1] ?? "", "base64")));
      if (hashOf(bytes) === hash) files.set(hash, bytes);
    }
    const moved = [...files.keys()];
    if (moved.length === 0) return [];
    await addReferences(
      redis,
      run,
      moved.map((hash) => [hash, 0]),
    );
    await contents.put(files);
    return [await redis.hdel(key, ...moved.flatMap((hash) => partsOf.get(hash) ?? []))];
  });
  return fields.length > 0;
}
