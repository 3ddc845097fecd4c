-- Included after hold.lua: the queue of waiting instances.
-- KEYS[2] their order, a sorted set of value -> arrival.
-- KEYS[3] their places, a hash of value -> "expiry limit ttl attempt waiters channel".

local function leave(value)
  redis.call('ZREM', KEYS[2], value)
  redis.call('HDEL', KEYS[3], value)
end

-- Grants the lock to the first live waiters for as long as they fit.
local function advance()
  while true do
    local value = redis.call('ZRANGE', KEYS[2], 0, 0)[1]
    if not value then return end
    local expiry, limit, ttl, attempt, channel =
      string.match(redis.call('HGET', KEYS[3], value) or '', '^(%d+) (%S+) (%d+) (%d+) %d+ (.*)$')
    local left = (tonumber(expiry) or 0) - now()
    limit = tonumber(limit)
    if left > 0 and not fits(limit) then return end
    leave(value)
    if left > 0 then
      -- A grant lasts no longer than the place would have, so the delays that dead waiters cause overlap.
      take(value, limit, math.min(left, tonumber(ttl)))
      -- A refused channel must not fail the release: the waiter finds the grant at its next attempt.
      redis.pcall('PUBLISH', channel, attempt .. ' ' .. (limit == 0 and held or value))
      if limit == 0 then return end
    end
  end
end
