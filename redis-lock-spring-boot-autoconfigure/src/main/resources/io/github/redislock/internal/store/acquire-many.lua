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

-- When the call began, by the server's clock. It is worked out once, so that two callers always agree on their order.
local arrival = placed_at > 0 and tonumber(redis.call('ZSCORE', KEYS[4 * placed_at - 2], value))
if not arrival then
  local time = redis.call('TIME')
  arrival = time[1] * 1000000 + time[2] - ARGV[5]
end

-- The shared parts work on one lock, which they find in KEYS.
local function lock(number)
  local KEYS = {unpack(KEYS, 4 * number - 3, 4 * number)}
--#include hold
--#include token
--#include queue
  local me = party(value, '0')
  me.arrival = arrival
  return {
    advance = advance,
    wait = function() keep_place(me, ARGV[4], ARGV[6]) end,
    -- Says whether the lock had been granted to this caller.
    withdraw = function()
      leave(value)
      return drop(me, 0)
    end,
    has_earlier_waiter = function()
      local waiter, since = first_waiter()
      return waiter and since < arrival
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
  if queued and (number == placed_at and former or lock(number)).has_earlier_waiter() then busy = number end
end

if not busy then
  take_all()
  return {0, 1}
end
if busy == placed_at then
  former.wait()
else
  lock(busy).wait()
  if former then former.advance() end
end
return {busy}
