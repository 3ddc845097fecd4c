-- Compare-and-delete, then hands the lock to the next waiter. Also how a waiter gives up its place and any grant.
-- KEYS: lock, then optionally queue, places, holders.
-- ARGV: value, limit, milliseconds for which others must still stay out.
-- Returns {1} if the value held the lock, else {0}.
--#include hold

local value, limit, rest = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local mine
if limit == 0 then
  mine = holds(value, limit)
else
  mine = marked(limit) and redis.call('ZREM', KEYS[4], value) == 1
end

-- A resting hold gets a new value, so that a renewal still on its way cannot lengthen it.
if mine and limit ~= 0 then
  if rest > 0 then
    extend('resting|' .. value, limit, rest)
  elseif redis.call('EXISTS', KEYS[2], KEYS[4]) == 0 then
    return {redis.call('DEL', KEYS[1])}
  else
    expire_with_last_holder()
  end
elseif mine then
  redis.call('DEL', KEYS[1])
  held = rest > 0 and 'resting|' .. held
  if held then redis.call('SET', KEYS[1], held, 'PX', ARGV[3]) end
end

if KEYS[2] and redis.call('EXISTS', KEYS[2]) == 1 then
--#include queue
  leave(value)
  advance()
end
return {mine and 1 or 0}
