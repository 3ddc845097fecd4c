-- The bare idiom's compare-and-extend, on the whole value. Never recreates a key.
-- KEYS: lock. ARGV: value, ttl, then the new value if it is to change.
-- Returns {1} if the value holds the lock, else {0}.
--#include hold

if held ~= ARGV[1] or redis.call('TYPE', KEYS[1]).ok ~= 'string' then return {0} end
if ARGV[3] then redis.call('SET', KEYS[1], ARGV[3], 'PX', ARGV[2]) end
return {redis.call('PEXPIRE', KEYS[1], ARGV[2])}
