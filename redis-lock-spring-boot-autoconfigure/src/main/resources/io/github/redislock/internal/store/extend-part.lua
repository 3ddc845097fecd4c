-- Half of extend.lua for a shared hold, on one key, for a slot that is migrating. The holders go first, so that a
-- release in between cannot shorten the marker again.
-- KEYS: the holders, or the lock. ARGV: value, limit, ttl, and 'holders' or 'lock' to say which.
-- Returns {1} if that key has its half of the hold, else {0}.
--#include hold

if ARGV[4] == 'holders' then
  if (tonumber(redis.call('ZSCORE', KEYS[1], ARGV[1])) or 0) < now() then return {0} end
  redis.call('ZADD', KEYS[1], int(now() + ARGV[3]), ARGV[1])
elseif not marked(tonumber(ARGV[2])) then
  return {0}
end
if redis.call('PTTL', KEYS[1]) < tonumber(ARGV[3]) then redis.call('PEXPIRE', KEYS[1], ARGV[3]) end
return {1}
