-- Compare-and-delete, then hands the lock to the next waiter. Also how a waiter gives up its place and any grant.
-- KEYS: lock, then optionally queue, places, holders.
-- ARGV: value, limit, milliseconds for which others must still stay out.
-- Returns {1} if the value held the lock, else {0}.

-- The common case comes first, as defining the functions below costs Redis more than these commands.
local wanted = KEYS[2] and redis.call('EXISTS', KEYS[2]) == 1
if not wanted and ARGV[3] == '0' and redis.pcall('GET', KEYS[1]) == ARGV[1] then
  return {redis.call('DEL', KEYS[1])}
end
--#include hold

local value, limit, rest = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
if held and (rest > 0 or not sole(value)) and lacks_holders(limit) then return MIGRATING end
if limit ~= 0 and rest > 0 and sole(value) then share(limit) end

-- A resting hold gets a new value, so that a renewal still on its way cannot lengthen it.
local mine = sole(value)
if mine then
  redis.call('DEL', KEYS[1])
  held = rest > 0 and 'resting|' .. held
  if held then redis.call('SET', KEYS[1], held, 'PX', ARGV[3]) end
elseif marked(limit) and redis.call('ZREM', KEYS[4], value) == 1 then
  mine = true
  if rest > 0 then extend('resting|' .. value, limit, rest) else expire_with_last_holder() end
end

if wanted then
--#include queue
  leave(value)
  advance()
end
return {mine and 1 or 0}
