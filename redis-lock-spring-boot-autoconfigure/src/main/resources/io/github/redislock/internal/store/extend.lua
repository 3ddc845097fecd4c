-- Compare-and-extend. Never recreates a key.
-- KEYS: lock, then for a shared hold queue, places, holders.
-- ARGV: value, limit, ttl, then 'exactly' if the hold may end sooner than before.
-- Returns {1} if the value holds the lock, else {0}.
--#include hold

local value, limit, ttl = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
if not holds(value, limit) then return {0} end
-- It writes even when the ttl stays, as WAIT covers only the writes of its own connection.
extend(value, limit, ARGV[4] and ttl or math.max(ttl, time_left(value)))
return {1}
