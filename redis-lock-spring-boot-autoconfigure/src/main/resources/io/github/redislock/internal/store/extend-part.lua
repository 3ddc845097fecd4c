-- Half of extend.lua for a shared hold, on one key, for a slot that is migrating. The holders go first, so that a
-- release in between cannot shorten the marker again.
-- KEYS: the holders, or the lock. ARGV: value, mode, ttl, and 'holders' or 'lock' to say which.
-- Returns {1} if that key has its half of the hold, else {0}.
--#include hold

local me = party(ARGV[1], ARGV[2])
if ARGV[4] == 'holders' then
  local expiry = tonumber(redis.call('ZSCORE', KEYS[1], member(me, me.weight))) or 0
  if expiry < now() then return {0} end
  expiry = int(math.max(expiry, now() + ARGV[3]))
  for permit = 1, me.weight do redis.call('ZADD', KEYS[1], expiry, member(me, permit)) end
elseif not marked(me.limit) then
  return {0}
end
if redis.call('PTTL', KEYS[1]) < tonumber(ARGV[3]) then redis.call('PEXPIRE', KEYS[1], ARGV[3]) end
return {1}
