-- Compare-and-extend. Never recreates a key.
-- KEYS: lock, then for a shared hold queue, places, holders. ARGV: value, limit, ttl.
-- Returns {1} if the value holds the lock, else {0}.
--#include hold

local value, limit = ARGV[1], tonumber(ARGV[2])
if not holds(value, limit) then return {0} end
extend(value, limit, tonumber(ARGV[3]))
return {1}
