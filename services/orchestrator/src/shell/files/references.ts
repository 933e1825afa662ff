import { InputError, LIMITS } from "@planmesh/contracts";
import type { Redis } from "ioredis";
import { keyOf } from "../redis.ts";

/** The runs that refer to content, until the collector has seen them expire. */
export const HOLDERS = "planmesh:holders";
/** How long files wait for the run that they were stored for. */
const UNCLAIMED_MS = 24 * 60 * 60_000;

/** Gives 0 if the new bytes don't fit. A run that has started gets as much room again, for what it writes. */
const ADD = `
local life, bytes = redis.call('PTTL', KEYS[1]), tonumber(redis.call('HGET', KEYS[2], 'bytes') or 0)
for index = 3, #ARGV, 2 do
  if redis.call('HEXISTS', KEYS[2], ARGV[index]) == 0 then bytes = bytes + ARGV[index + 1] end
end
if bytes > ARGV[2] * (life == -2 and 1 or 2) then return 0 end
redis.call('HSET', KEYS[2], 'bytes', bytes)
for index = 3, #ARGV, 2 do redis.call('HSETNX', KEYS[2], ARGV[index], '') end
if life ~= -1 then redis.call('PEXPIRE', KEYS[2], life > 0 and life or ARGV[1]) end
return 1`;

/** A reference to a manifest and to every file that it names. A plain hash refers to that content alone. */
export const SNAPSHOT = "snapshot.";

/** Notes that a run needs this content, for as long as the run is kept. Each comes with the bytes that it counts for. */
export async function addReferences(redis: Redis, run: string, references: Iterable<[string, number]>): Promise<void> {
  const keys = [keyOf(run, "state"), keyOf(run, "files")];
  const words = [UNCLAIMED_MS, LIMITS.projectBytes, ...[...references].flat()];
  if (!(await redis.eval(ADD, keys.length, ...keys, ...words))) {
    throw new InputError(`A project has at most ${LIMITS.projectBytes} bytes. Leave out large files.`);
  }
  await redis.sadd(HOLDERS, run);
}
