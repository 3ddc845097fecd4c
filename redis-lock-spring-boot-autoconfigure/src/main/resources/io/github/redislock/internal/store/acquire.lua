-- Takes the lock, finds that it was granted already, or keeps a place in its queue.
-- KEYS: lock, then optionally queue, places, holders, then optionally the fencing key.
-- ARGV: value, limit, ttl, attempt (0 takes no place), life of a place, local waiters, channel.
-- Returns {1, the lock's value, fencing token or 0} or {0, the lock's value, its ttl}.
--#include hold

local value, limit, ttl = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local function queued() return KEYS[2] and redis.call('EXISTS', KEYS[2]) == 1 end

-- A free lock that nobody waits for is the common case, and needs none of the rest.
if not held and not KEYS[5] and not queued() then
  take(value, limit, ttl)
  return {1, limit == 0 and held or value, 0}
end
--#include queue
--#include token

-- A holder's expiry wakes nobody, so any attempt on a shared hold moves the queue on.
if held and limit ~= 0 and queued() then advance() end

if holds(value, limit) then
  extend(value, limit, ttl)
elseif not held or (fits(limit) and not queued()) then
  take(value, limit, ttl)
  if queued() then
    leave(value)
    if limit ~= 0 then advance() end
  end
else
  if KEYS[2] and ARGV[4] ~= '0' then
    local place = table.concat({int(now() + ARGV[5]), ARGV[2], ARGV[3], ARGV[4], ARGV[6], ARGV[7]}, ' ')
    redis.call('ZADD', KEYS[2], 'NX', int(micros), value)
    redis.call('HSET', KEYS[3], value, place)
    redis.call('PEXPIRE', KEYS[2], ARGV[5])
    redis.call('PEXPIRE', KEYS[3], ARGV[5])
  end
  return {0, held, redis.call('PTTL', KEYS[1])}
end
return {1, limit == 0 and held or value, KEYS[5] and next_token() or 0}
