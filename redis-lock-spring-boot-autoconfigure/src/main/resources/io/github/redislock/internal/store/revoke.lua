-- Replaces the value and leaves the ttl: the holder counts on that time, and can no longer extend it.
-- KEYS: lock. ARGV: value, the ttl for a key that has none.
-- Returns {1} if the value held the lock, else {0}.
--#include hold

if held ~= ARGV[1] or redis.call('TYPE', KEYS[1]).ok ~= 'string' then return {0} end
local ttl = redis.call('PTTL', KEYS[1])
redis.call('SET', KEYS[1], 'revoked|' .. held, 'PX', ttl < 0 and ARGV[2] or int(ttl + 1))
return {1}
