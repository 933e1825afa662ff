import { InputError, LIMITS, TooManyError } from "@planmesh/contracts";
import type { Redis } from "ioredis";
import { keyOf } from "../redis.ts";

/** The runs that refer to content, until the collector has seen them expire. */
export const HOLDERS = "planmesh:holders";
/** How long files wait for the run that they were stored for. */
const UNCLAIMED_MS = 24 * 60 * 60_000;
/** The runs that have files and had not started, by the time of their last upload. */
const UPLOADS = "planmesh:uploads";
const UPLOADS_AT_MOST = 1_000;
const USUAL_UPLOAD_BYTES = 4 * LIMITS.projectBytes;
/** When there is no room, an upload that has been idle for this long gives way. */
const IDLE_MS = 10 * 60_000;

/** Says why the new bytes don't fit, if they don't. A run that has started gets as much room again, for what it writes. */
const ADD = `
local files, uploads = KEYS[2], KEYS[4]
local unclaimedMs, projectBytes, uploadBytes, now, run = ARGV[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4]), ARGV[5]
local life, bytes = redis.call('PTTL', KEYS[1]), tonumber(redis.call('HGET', files, 'bytes') or 0)
for index = 6, #ARGV, 2 do
  if redis.call('HEXISTS', files, ARGV[index]) == 0 then bytes = bytes + ARGV[index + 1] end
end
if bytes > projectBytes * (life == -2 and 1 or 2) then return 'project' end
if life == -2 then
  if bytes > uploadBytes then return 'uploads' end
  local count, total, others = 1, bytes, redis.call('ZREVRANGE', uploads, 0, -1, 'WITHSCORES')
  for index = 1, #others, 2 do
    local other = others[index]
    local prefix = 'planmesh:{' .. other .. '}:'
    local held = redis.call('EXISTS', prefix .. 'state') == 0 and redis.call('HGET', prefix .. 'files', 'bytes')
    if not held then redis.call('ZREM', uploads, other)
    elseif other ~= run then
      if count < ${UPLOADS_AT_MOST} and total + held <= uploadBytes then count, total = count + 1, total + held
      elseif now - others[index + 1] < ${IDLE_MS} then return 'uploads'
      else redis.call('DEL', prefix .. 'files') end
    end
  end
  redis.call('ZADD', uploads, now, run)
end
redis.call('HSET', files, 'bytes', bytes)
for index = 6, #ARGV, 2 do redis.call('HSETNX', files, ARGV[index], '') end
redis.call('SADD', KEYS[3], run)
if life ~= -1 then redis.call('PEXPIRE', files, life > 0 and life or unclaimedMs) end
return 'added'`;

/** A reference to a manifest and to every file that it names. A plain hash refers to that content alone. */
export const SNAPSHOT = "snapshot.";

/** Notes that a run needs this content, for as long as the run is kept. Each comes with the bytes that it counts for. */
export async function addReferences(
  redis: Redis,
  run: string,
  references: Iterable<[string, number]>,
  uploadBytes = USUAL_UPLOAD_BYTES,
): Promise<void> {
  const keys = [keyOf(run, "state"), keyOf(run, "files"), HOLDERS, UPLOADS];
  const words = [UNCLAIMED_MS, LIMITS.projectBytes, uploadBytes, Date.now(), run, ...[...references].flat()];
  const outcome = await redis.eval(ADD, keys.length, ...keys, ...words);
  if (outcome === "project") {
    throw new InputError(`A project has at most ${LIMITS.projectBytes} bytes. Leave out large files.`);
  }
  if (outcome === "uploads") {
    throw new TooManyError(
      `Files for runs that have not started are at their limit: ${UPLOADS_AT_MOST} runs, or ${uploadBytes} bytes (PLANMESH_MAX_UPLOAD_BYTES). ` +
        `Start those runs, or try again in ${IDLE_MS / 60_000} minutes.`,
    );
  }
}
