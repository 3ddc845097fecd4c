-- Included after hold.lua: fencing tokens.
-- KEYS[5] the last token. The server's clock carries the order, so the key lives only until the clock has passed it.

-- Returns the first of 20 tokens, for the leases of one turn. They stand for 20 microseconds, which is less than a round
-- trip, so the tokens do not run ahead of the clock.
local function next_token()
  now()
  if not KEYS[5] then return micros end
  local token = math.max(micros, (tonumber(redis.call('GET', KEYS[5])) or 0) + 1)
  redis.call('SET', KEYS[5], int(token + 19), 'PX', int((token - micros) / 1000 + 2))
  return token
end
