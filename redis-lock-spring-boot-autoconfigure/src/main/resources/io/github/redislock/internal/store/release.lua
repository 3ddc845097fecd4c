-- Compare-and-delete, then hands the lock to the next waiter. Also how a waiter gives up its place and any grant.
-- KEYS: lock, then optionally queue, places, holders, fencing key.
-- ARGV: value, mode, milliseconds for which others must still stay out.
-- Returns {1} if the value held the lock, else {why not}; with a second element if Redis refused to wake a waiter.

-- The common case comes first, as defining the functions below costs Redis more than these commands.
local wanted = KEYS[2] and redis.call('EXISTS', KEYS[2]) == 1
if not wanted and ARGV[3] == '0' and redis.pcall('GET', KEYS[1]) == ARGV[1] then
  return {redis.call('DEL', KEYS[1])}
end
--#include hold

local me, rest = party(ARGV[1], ARGV[2]), tonumber(ARGV[3])
if held and (rest > 0 or not sole(me)) and lacks_holders(me) then return MIGRATING end
local reply = {drop(me, rest) and 1 or why_not()}

if wanted then
--#include token
--#include queue
  leave(me.value)
  advance()
  if publish_refused then reply[2] = 1 end
end
return reply
