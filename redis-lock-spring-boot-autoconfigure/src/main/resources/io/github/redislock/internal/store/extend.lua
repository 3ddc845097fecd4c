-- Compare-and-extend. Never recreates a key.
-- KEYS: lock, then for a shared hold queue, places, holders.
-- ARGV: value, mode, ttl, then 'exactly' if the hold may end sooner than before.
-- Returns {1} if the value holds the lock, else {why not}.
--#include hold

local me, ttl = party(ARGV[1], ARGV[2]), tonumber(ARGV[3])
local left = time_left(me)
if not left then return {why_not()} end
-- It writes even when the ttl stays, as WAIT covers only the writes of its own connection.
extend(me, ARGV[4] and ttl or math.max(ttl, left))
return {1}
