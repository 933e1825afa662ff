import { LIMITS, TooManyError } from "@planmesh/contracts";
import type { Redis } from "ioredis";
import { keyOf } from "../redis.ts";

/** For each run that has files and has not started: its bytes, and the time of its last upload. */
export const UPLOADS = "planmesh:uploads";
const UPLOADS_AT_MOST = 1_000;
const USUAL_UPLOAD_BYTES = 4 * LIMITS.projectBytes;
/** When there is no room, uploads that have been idle for this long give way. */
const IDLE_MS = 10 * 60_000;

/** Gives the runs that must give way, or nil if that would not make room. */
const ADMIT = `
local run, bytes, limit, now = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
local entries, idle = redis.call('HGETALL', KEYS[1]), {}
local count, total, idleBytes = 1, bytes, 0
for index = 1, #entries, 2 do
  if entries[index] ~= run then
    local held, time = string.match(entries[index + 1], '(%d+) (%d+)')
    count, total = count + 1, total + held
    if now - time >= ${IDLE_MS} then idle[#idle + 1], idleBytes = entries[index], idleBytes + held end
  end
end
if count <= ${UPLOADS_AT_MOST} and total <= limit then idle = {}
elseif count - #idle > ${UPLOADS_AT_MOST} or total - idleBytes > limit then return nil end
redis.call('HSET', KEYS[1], run, ARGV[2] .. ' ' .. ARGV[4])
for _, other in ipairs(idle) do redis.call('HDEL', KEYS[1], other) end
return idle`;

const DROP_UNLESS_STARTED = "if redis.call('EXISTS', KEYS[1]) == 0 then redis.call('DEL', KEYS[2]) end";

/** Holds the files of all runs that have not started to one limit. Throws if these bytes don't fit. */
export async function admitUpload(redis: Redis, run: string, bytes: number, limit = USUAL_UPLOAD_BYTES): Promise<void> {
  if (await redis.exists(keyOf(run, "state"))) return;
  const held = await redis.hget(keyOf(run, "files"), "bytes");
  const idle = (await redis.eval(ADMIT, 1, UPLOADS, run, Number(held) + bytes, limit, Date.now())) as string[] | null;
  if (!idle) {
    throw new TooManyError(
      `Files for runs that have not started are at their limit: ${UPLOADS_AT_MOST} runs, or ${limit} bytes (PLANMESH_MAX_UPLOAD_BYTES). ` +
        `Start those runs, or try again in ${IDLE_MS / 60_000} minutes.`,
    );
  }
  await Promise.all(
    idle.map((other) => redis.eval(DROP_UNLESS_STARTED, 2, keyOf(other, "state"), keyOf(other, "files"))),
  );
}
