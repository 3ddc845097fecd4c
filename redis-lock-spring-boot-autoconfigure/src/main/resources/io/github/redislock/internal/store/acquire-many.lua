-- Takes several locks exclusively, all or none. Otherwise it keeps a place in the queue of one that is busy.
-- KEYS: the lock, queue, places and holders of each.
-- ARGV: value, ttl, the number of the lock where it has a place or 0, then the new place: its life, seniority in
-- microseconds, and its other fields.
-- Returns {0, 1 if it met other callers or else 0} once it has them all, else {the number of the lock that it waits for}.

local value, placed_at, count = ARGV[1], tonumber(ARGV[3]), #KEYS / 4

local function take_all()
  for i = 1, #KEYS, 4 do redis.call('SET', KEYS[i], value, 'PX', ARGV[2]) end
end

if redis.call('EXISTS', unpack(KEYS)) == 0 then
  take_all()
  return {0, 0}
end

-- The shared parts work on one lock, which they find in KEYS.
local function lock(number)
  local KEYS = {unpack(KEYS, 4 * number - 3, 4 * number)}
--#include hold
--#include token
--#include queue
  local me = party(value, '0')
  return {
    advance = advance,
    racers = racers,
    -- Says whether the lock had been granted to this caller.
    withdraw = function()
      leave(value)
      return drop(me, 0)
    end,
    wait = function()
      now()
      me.arrival = micros - ARGV[5]
      keep_place(me, ARGV[4], ARGV[6])
    end}
end

local former = placed_at > 0 and lock(placed_at)
local granted = former and former.withdraw()

-- The lock with most of its ttl left was probably taken last, and will be released last.
local busy, longest = nil, -2
for number = 1, count do
  local left = redis.call('PTTL', KEYS[4 * number - 3])
  if left > longest then busy, longest = number, left end
end
for number = 1, count do
  local queued = not busy and not (granted and number == placed_at) and redis.call('EXISTS', KEYS[4 * number - 2]) == 1
  if queued and not lock(number).racers() then busy = number end
end

if not busy then
  take_all()
  return {0, 1}
end
lock(busy).wait()
if former then former.advance() end
return {busy}
