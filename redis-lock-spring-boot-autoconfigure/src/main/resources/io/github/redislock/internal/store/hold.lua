-- Included by the other scripts: reading, taking, extending and dropping one hold.
-- KEYS[1] the lock. It has the value of a sole holder of any kind, and a marker once a second holder has joined.
-- KEYS[4] the holders behind a marker, a sorted set of value -> expiry, read only for shared holds.
-- A value starts with a 36-character UUID. A limit is 0 for exclusive, -1 for read, or a number of permits.

local held = redis.pcall('GET', KEYS[1])
if type(held) == 'table' then
  if not string.find(held.err, 'WRONGTYPE', 1, true) then return held end
  held = '<not a string>'
end

-- Lua would print large numbers with 14 digits or an exponent.
local function int(number) return string.format('%.0f', number) end

local micros
local function now()
  if not micros then
    local time = redis.call('TIME')
    micros = time[1] * 1000000 + time[2]
  end
  return math.floor(micros / 1000)
end

local function kind(limit) return limit < 0 and 'read' or 'permits' end

local function marker(limit) return 'redis-lock:' .. kind(limit) .. ':' end

local function marked(limit) return limit ~= 0 and held and string.sub(held, 1, #marker(limit)) == marker(limit) end

local function sole(value) return held and string.sub(held, 1, 36) == string.sub(value, 1, 36) end

-- While a slot migrates, a script gets the lock's key alone, which is enough for a sole holder only.
local MIGRATING = {err = 'TRYAGAIN the keys of this shared lock are moving to another node'}
local function lacks_holders(limit) return limit ~= 0 and not KEYS[4] end

local function holds(value, limit)
  return sole(value) or (marked(limit) and (tonumber(redis.call('ZSCORE', KEYS[4], value)) or 0) >= now())
end

local function time_left(value)
  return sole(value) and redis.call('PTTL', KEYS[1]) + 1 or redis.call('ZSCORE', KEYS[4], value) - now()
end

-- Moves a sole reader or permit behind a marker, with the time that it has left.
local function share(limit)
  local left = redis.call('PTTL', KEYS[1]) + 1
  redis.call('DEL', KEYS[4])
  redis.call('ZADD', KEYS[4], int(now() + left), held)
  held = marker(limit) .. string.sub(held, 1, 36)
  redis.call('SET', KEYS[1], held, 'KEEPTTL')
end

-- The marker ends with its last holder, so a dead reader blocks for its own ttl only.
local function expire_with_last_holder()
  local last = tonumber(redis.call('ZRANGE', KEYS[4], -1, -1, 'WITHSCORES')[2])
  if last and last > now() then
    redis.call('PEXPIREAT', KEYS[1], int(last))
    redis.call('PEXPIREAT', KEYS[4], int(last))
  else
    redis.call('DEL', KEYS[1], KEYS[4])
    held = false
  end
end

local function extend(value, limit, ttl)
  if sole(value) then
    redis.call('PEXPIRE', KEYS[1], int(ttl))
    return
  end
  -- The removal comes first: when memory is full, Redis allows ZADD only to a script that has written.
  redis.call('ZREMRANGEBYSCORE', KEYS[4], '-inf', '(' .. int(now()))
  redis.call('ZADD', KEYS[4], int(now() + ttl), value)
  expire_with_last_holder()
end

local function fits(limit)
  if not held then return true end
  if not marked(limit) then
    return limit ~= 0 and limit ~= 1 and string.match(held, '^[%x-]+|(%a+)|') == kind(limit)
  end
  local holders = redis.call('ZCOUNT', KEYS[4], int(now()), '+inf')
  -- A marker with no holders means that they were evicted, and may still be at work.
  return holders > 0 and (limit < 0 or holders < limit)
end

local function take(value, limit, ttl)
  if held then
    if not marked(limit) then share(limit) end
    return extend(value, limit, ttl)
  end
  held = limit ~= 0 and value or string.sub(value, 1, 37) .. int(now()) .. string.match(value, '|.*', 38)
  redis.call('SET', KEYS[1], held, 'PX', int(ttl))
end
