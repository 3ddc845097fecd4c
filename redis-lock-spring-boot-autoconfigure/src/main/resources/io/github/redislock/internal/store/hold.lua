-- Included by the other scripts: reading, taking, extending and dropping one hold.
-- KEYS[1] the lock. It has the value of a sole holder of any kind, and a marker once a second holder has joined.
-- KEYS[4] the holders behind a marker, a sorted set of value -> expiry, read only for shared holds.
-- A value starts with a 36-character UUID. A mode is 0 for exclusive, -1 for read, or a number of permits.
-- A holder that takes several permits has the mode "permits*weight", and is in the set once for each of them.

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

-- Who holds the lock, or wants it.
local function party(value, mode)
  local limit, weight = string.match(mode, '^([^*]+)%*?(%d*)$')
  return {value = value, limit = tonumber(limit), weight = tonumber(weight) or 1}
end

local function member(who, permit) return permit == 1 and who.value or '#' .. permit .. '|' .. who.value end

local function kind(limit) return limit < 0 and 'read' or 'permits' end

local function marker(limit) return 'redis-lock:' .. kind(limit) .. ':' end

local function marked(limit) return limit ~= 0 and held and string.sub(held, 1, #marker(limit)) == marker(limit) end

local function sole(who) return held and string.sub(held, 1, 36) == string.sub(who.value, 1, 36) end

-- While a slot migrates, a script gets the lock's key alone, which is enough for a sole holder only.
local MIGRATING = {err = 'TRYAGAIN the keys of this shared lock are moving to another node'}
local function lacks_holders(who) return who.limit ~= 0 and not KEYS[4] end

-- The milliseconds for which a party still has all that it asked for, or false.
local function time_left(who)
  if sole(who) then return who.weight == 1 and redis.call('PTTL', KEYS[1]) + 1 end
  local expiry = marked(who.limit) and tonumber(redis.call('ZSCORE', KEYS[4], member(who, who.weight)))
  return expiry and expiry >= now() and expiry - now()
end

-- Why a party does not hold the lock: 0 the key is gone, 2 it was revoked, 3 another has it. 1 stands for "it does".
local function why_not() return not held and 0 or string.sub(held, 1, 8) == 'revoked|' and 2 or 3 end

local function list(who, expiry)
  for permit = 1, who.weight do redis.call('ZADD', KEYS[4], int(expiry), member(who, permit)) end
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

local function extend(who, ttl)
  if sole(who) then
    redis.call('PEXPIRE', KEYS[1], int(ttl))
    return
  end
  -- The removal comes first: when memory is full, Redis allows ZADD only to a script that has written.
  redis.call('ZREMRANGEBYSCORE', KEYS[4], '-inf', '(' .. int(now()))
  list(who, now() + ttl)
  expire_with_last_holder()
end

local function fits(who)
  if not held then return true end
  if who.limit == 0 then return false end
  local holders = 0
  if marked(who.limit) then
    holders = redis.call('ZCOUNT', KEYS[4], int(now()), '+inf')
  elseif string.match(held, '^[%x-]+|(%a+)|%d+|[^|]*|') == kind(who.limit) and string.find(held, '|', 1, true) == 37 then
    -- The whole form is checked, as tryLock may have written any text.
    holders = 1
  end
  -- A marker with no holders means that they were evicted, and may still be at work.
  return holders > 0 and (who.limit < 0 or holders + who.weight <= who.limit)
end

local function take(who, ttl)
  if not held then
    local value = who.value
    held = who.limit ~= 0 and value or string.sub(value, 1, 37) .. int(now()) .. string.match(value, '|.*', 38)
    redis.call('SET', KEYS[1], held, 'PX', int(ttl))
    if who.weight == 1 then return end
  end
  if not marked(who.limit) then share(who.limit) end
  extend(who, ttl)
end

-- Ends whatever a party has of the lock, and says whether that was anything. Others stay out for `rest` more.
local function drop(who, rest)
  if who.limit ~= 0 and rest > 0 and sole(who) then share(who.limit) end
  -- A resting hold gets a new value, so that a renewal still on its way cannot lengthen it.
  if sole(who) then
    redis.call('DEL', KEYS[1])
    held = rest > 0 and 'resting|' .. held
    if held then redis.call('SET', KEYS[1], held, 'PX', int(rest)) end
    return true
  end
  if not marked(who.limit) or redis.call('ZREM', KEYS[4], who.value) == 0 then return false end
  for permit = 2, who.weight do redis.call('ZREM', KEYS[4], member(who, permit)) end
  if rest > 0 then list({value = 'resting|' .. who.value, weight = who.weight}, now() + rest) end
  expire_with_last_holder()
  return true
end
