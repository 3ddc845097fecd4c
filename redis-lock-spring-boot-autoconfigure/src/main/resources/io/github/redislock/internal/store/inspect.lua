-- Says who holds the lock. Writes nothing.
-- KEYS: lock, then optionally queue, places, holders.
-- Returns {} if it is free, else {its value, its ttl, one holder's value, holders, waiters}.
--#include hold

if not held then return {} end
local holder, holders, waiters = held, 1, 0
if KEYS[2] then
  if marked(-1) or marked(1) then
    holder = redis.call('ZRANGE', KEYS[4], -1, -1)[1] or held
    holders = redis.call('ZCOUNT', KEYS[4], int(now()), '+inf')
  end
  for _, place in ipairs(redis.call('HVALS', KEYS[3])) do
    local expiry, count = string.match(place, '^(%d+) %S+ %d+ %d+ (%d+)')
    if tonumber(expiry) > now() then waiters = waiters + count end
  end
end
return {held, redis.call('PTTL', KEYS[1]), holder, holders, waiters}
