-- Takes the lock, finds that it was granted already, or keeps a place in its queue.
-- KEYS: lock, then optionally queue, places, holders, fencing key.
-- ARGV: value, mode, ttl, extras, then optionally a place: its life, seniority in microseconds, and its other fields.
-- The extras have an 'f' to draw a fencing token, and a 'w' to write even if the lock is busy, for WAIT to cover.
-- Returns {1, the holder's value, fencing token or 0}, {1} for a sole reader or permit, or {0, the lock's value, its ttl}.

-- The common case comes first, as defining the functions below costs Redis more than these commands.
if ARGV[2] ~= '0' and tonumber(ARGV[2]) and KEYS[2] and redis.call('EXISTS', KEYS[1], KEYS[2]) == 0 then
  redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[3])
  return {1}
end
--#include hold
--#include token
--#include queue

local me, ttl, patient = party(ARGV[1], ARGV[2]), tonumber(ARGV[3]), KEYS[2] and ARGV[5]
if lacks_holders(me) and (me.weight > 1 or (held and not sole(me))) then return MIGRATING end

local function busy()
  if patient then keep_place(me, ARGV[5], ARGV[7]) end
  if not patient and KEYS[5] and string.find(ARGV[4], 'w', 1, true) then
    -- A write that leaves nothing behind.
    if redis.call('EXISTS', KEYS[5]) == 1 then
      next_token()
    else
      redis.call('SET', KEYS[5], '0', 'PX', '1')
      redis.call('DEL', KEYS[5])
    end
  end
  return {0, held, redis.call('PTTL', KEYS[1])}
end

local left = time_left(me)
if left then
  extend(me, math.max(ttl, left))
else
  -- The first release grants one permit to a waiter that needs several.
  if me.weight > 1 then drop(me, 0) end
  now()
  me.arrival = patient and micros - ARGV[6] or math.huge
  if me.limit == 0 and held then return busy() end

  -- An expiry wakes nobody, so an attempt moves the queue on. Like SET NX, a single try takes a key that is free.
  local queued = KEYS[2] and redis.call('EXISTS', KEYS[2]) == 1
  local behind = queued and (patient or me.limit ~= 0) and advance(me)
  if not fits(me) then return busy() end
  if behind then
    call_the_roll()
    return busy()
  end
  take(me, ttl)
  if queued then
    leave(me.value)
    if me.limit ~= 0 then advance() end
  end
end
return {1, me.limit == 0 and held or me.value, string.find(ARGV[4], 'f', 1, true) and next_token() or 0}
