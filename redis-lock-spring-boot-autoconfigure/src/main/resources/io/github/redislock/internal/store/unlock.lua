-- The bare idiom's compare-and-delete, on the whole value. Hands the lock to the next waiter.
-- KEYS: lock, then optionally queue, places, holders. ARGV: value.
-- Returns {1} if the value held the lock, else {0}.
-- The common case comes first, as defining the functions below costs Redis more than these commands.
if not (KEYS[2] and redis.call('EXISTS', KEYS[2]) == 1) and redis.pcall('GET', KEYS[1]) == ARGV[1] then
  return {redis.call('DEL', KEYS[1])}
end

--#include hold
--#include token
--#include queue

if held ~= ARGV[1] or redis.call('TYPE', KEYS[1]).ok ~= 'string' then return {0} end
redis.call('DEL', KEYS[1])
held = false
if KEYS[2] then advance() end
return {1}
