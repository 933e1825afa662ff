-- Commits one decision if the caller's copy of the state is current. Otherwise it returns what the caller has missed.
local state, changes, events, outbox, files = KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5]
local birth, revision, newBirth, version, lifeMs, messages = ARGV[1], ARGV[2], ARGV[3], ARGV[4], ARGV[5], ARGV[6]

local stored = redis.call('HMGET', state, 'birth', 'revision', 'version')
local storedBirth, storedRevision = stored[1] or '', stored[2] or '0'
if stored[3] and tonumber(stored[3]) > tonumber(version) then return { 'version', stored[3] } end

if storedBirth ~= birth or storedRevision ~= revision then
  -- A run that expired and was started again, or that was restored from a backup, is read from its beginning.
  local whole = storedBirth ~= birth or tonumber(storedRevision) < tonumber(revision)
  local missed = {}
  for _, field in ipairs(redis.call('ZRANGEBYSCORE', changes, whole and 0 or '(' .. revision, '+inf')) do
    missed[#missed + 1] = field
    missed[#missed + 1] = redis.call('HGET', state, field) or ''
  end
  return { whole and 'whole' or 'behind', storedBirth, storedRevision, missed }
end

local unsent = redis.call('ZRANGE', outbox, 0, -1)
if #ARGV == 6 then return { 'committed', unsent } end

local next = tonumber(revision) + 1
redis.call('HSET', state, 'birth', newBirth, 'revision', next, 'version', version)
for index = 7, #ARGV, 3 do
  local kind, field, value = ARGV[index], ARGV[index + 1], ARGV[index + 2]
  if kind == 'event' then
    redis.call('RPUSH', events, value)
  elseif kind == 'file' then
    redis.call('HSETNX', files, field, '')
  else
    if value == '' then redis.call('HDEL', state, field) else redis.call('HSET', state, field, value) end
    redis.call('ZADD', changes, next, field)
  end
end
if messages ~= '' then redis.call('ZADD', outbox, next, messages) end
if lifeMs ~= '' then
  for _, key in ipairs(KEYS) do
    if lifeMs == '0' then redis.call('PERSIST', key) else redis.call('PEXPIRE', key, lifeMs) end
  end
end
return { 'committed', unsent }
