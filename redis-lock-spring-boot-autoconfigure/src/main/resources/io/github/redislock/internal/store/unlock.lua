-- The bare idiom's compare-and-delete, on the whole value. Hands the lock to the next waiter.
-- KEYS: lock, then optionally queue, places, holders. ARGV: value.
-- Returns {1} if the value held the lock, else {0}.
--#include hold
--#include token
--#include queue

if held ~= ARGV[1] or redis.call('TYPE', KEYS[1]).ok ~= 'string' then return {0} end
redis.call('DEL', KEYS[1])
held = false
if KEYS[2] then advance() end
return {1}
