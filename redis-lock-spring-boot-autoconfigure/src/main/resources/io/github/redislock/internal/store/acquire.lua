-- Takes the lock, finds that it was granted already, or keeps a place in its queue.
-- KEYS: lock, then optionally queue, places, holders, then optionally the fencing key.
-- ARGV: value, limit, ttl, then optionally a place: its life, seniority in microseconds, attempt, local waiters, channel.
-- Returns {1, the holder's value, fencing token or 0}, {1} for a sole reader or permit, or {0, the lock's value, its ttl}.

-- The common case comes first, as defining the functions below costs Redis more than these commands.
if ARGV[2] ~= '0' and KEYS[2] and redis.call('EXISTS', KEYS[1], KEYS[2]) == 0 then
  redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[3])
  return {1}
end
--#include hold
--#include queue
--#include token

local value, limit, ttl = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
if held and not sole(value) and lacks_holders(limit) then return MIGRATING end

local function queued() return KEYS[2] and redis.call('EXISTS', KEYS[2]) == 1 end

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
  if KEYS[2] and ARGV[4] then
    local place = table.concat({int(now() + ARGV[4]), ARGV[2], ARGV[3], ARGV[6], ARGV[7], ARGV[8]}, ' ')
    redis.call('ZADD', KEYS[2], 'NX', int(micros - ARGV[5]), value)
    redis.call('HSET', KEYS[3], value, place)
    redis.call('PEXPIRE', KEYS[2], ARGV[4])
    redis.call('PEXPIRE', KEYS[3], ARGV[4])
  end
  return {0, held, redis.call('PTTL', KEYS[1])}
end
return {1, limit == 0 and held or value, KEYS[5] and next_token() or 0}
