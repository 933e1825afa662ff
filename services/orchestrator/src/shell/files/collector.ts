import { InputError, NotFoundError } from "@planmesh/contracts";
import type { Redis } from "ioredis";
import { keyOf } from "../redis.ts";
import { listKey } from "./contents.ts";
import { HOLDERS, SNAPSHOT } from "./references.ts";
import type { RunFiles } from "./run-files.ts";

/** Exists while the last look is recent, so that replicas take turns. */
const RECENT = "planmesh:collection:recent";
/** Exists while a collection is owed: a run has expired, or the trash is not empty. */
const OWED = "planmesh:collection:owed";

/** The keys lie in different slots, so no script can hold both. A run that comes back meanwhile is seen by the second look. */
async function forgetIfExpired(redis: Redis, run: string): Promise<void> {
  if (await redis.exists(keyOf(run, "files"))) return;
  await redis.set(OWED, "");
  await redis.srem(HOLDERS, run);
  if (await redis.exists(keyOf(run, "files"))) await redis.sadd(HOLDERS, run);
}

/** The hashes that a run refers to, itself or through its snapshots. */
async function neededBy(redis: Redis, files: RunFiles, run: string): Promise<string[]> {
  const needed: string[][] = [];
  for (const field of await redis.hkeys(keyOf(run, "files"))) {
    const hash = field.replace(SNAPSHOT, "");
    needed.push([hash]);
    if (hash === field) continue;
    try {
      needed.push(Object.values(await files.manifest(run, hash)));
    } catch (error) {
      // A snapshot may be claimed and then never sent, or be no manifest.
      if (!(error instanceof NotFoundError || error instanceof InputError)) throw error;
    }
  }
  return needed.flat();
}

/** Trashes what no run needs, and deletes what was in the trash already. Says whether it trashed anything. */
export async function collect(redis: Redis, files: RunFiles): Promise<boolean> {
  const { backend } = files.contents;
  const { kept, trashed } = await backend.list();
  const needed = new Set<string>();
  for (const run of await redis.smembers(HOLDERS))
    for (const hash of await neededBy(redis, files, run)) needed.add(hash);
  const stored = new Set([...kept, ...trashed]);
  for (const hash of [...needed].filter((it) => stored.has(listKey(it)))) {
    needed.add(listKey(hash));
    for (const [piece] of (await files.contents.piecesOf([hash]))[0] ?? []) needed.add(piece);
  }
  await backend.has(trashed.filter((key) => needed.has(key)));
  await backend.purge(trashed.filter((key) => !needed.has(key)));
  const unneeded = kept.filter((key) => !needed.has(key));
  await backend.trash(unneeded);
  return unneeded.length > 0;
}

/** Looks once in an interval, among all replicas, and reads the whole store only after a run has expired. */
export async function collectIfDue(redis: Redis, files: RunFiles, intervalMs: number): Promise<void> {
  if (!(await redis.set(RECENT, "", "PX", intervalMs, "NX"))) return;
  const holders = await redis.smembers(HOLDERS);
  await Promise.all(holders.map((run) => forgetIfExpired(redis, run)));
  if ((await redis.exists(OWED)) && !(await collect(redis, files))) await redis.del(OWED);
}
