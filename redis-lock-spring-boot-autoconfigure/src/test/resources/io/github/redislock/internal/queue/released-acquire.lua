-- acquire.lua as the first release sends it. Never change it.
if ARGV[2] ~= '0' and KEYS[2] and redis.call('EXISTS', KEYS[1], KEYS[2]) == 0 then
  redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[3])
  return {1}
end
local held = redis.pcall('GET', KEYS[1])
if type(held) == 'table' then
  if not string.find(held.err, 'WRONGTYPE', 1, true) then return held end
  held = '<not a string>'
end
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
local MIGRATING = {err = 'TRYAGAIN the keys of this shared lock are moving to another node'}
local function lacks_holders(limit) return limit ~= 0 and not KEYS[4] end
local function holds(value, limit)
  return sole(value) or (marked(limit) and (tonumber(redis.call('ZSCORE', KEYS[4], value)) or 0) >= now())
end
local function share(limit)
  local left = redis.call('PTTL', KEYS[1]) + 1
  redis.call('DEL', KEYS[4])
  redis.call('ZADD', KEYS[4], int(now() + left), held)
  held = marker(limit) .. string.sub(held, 1, 36)
  redis.call('SET', KEYS[1], held, 'KEEPTTL')
end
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
local function leave(value)
  redis.call('ZREM', KEYS[2], value)
  redis.call('HDEL', KEYS[3], value)
end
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
      take(value, limit, math.min(left, tonumber(ttl)))
      redis.pcall('PUBLISH', channel, attempt .. ' ' .. (limit == 0 and held or value))
      if limit == 0 then return end
    end
  end
end
local function next_token()
  now()
  if not KEYS[5] then return micros end
  local token = math.max(micros, (tonumber(redis.call('GET', KEYS[5])) or 0) + 1)
  redis.call('SET', KEYS[5], int(token), 'PX', int((token - micros) / 1000 + 2))
  return token
end
local value, limit, ttl = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
if held and not sole(value) and lacks_holders(limit) then return MIGRATING end
local function queued() return KEYS[2] and redis.call('EXISTS', KEYS[2]) == 1 end
if held and limit ~= 0 and queued() then advance() end
if holds(value, limit) then
  extend(value, limit, ttl)
elseif not held or (fits(limit) and not queued()) then
  take(value, limit, ttl)
  if queued() then
    leave(value)
    if limit ~= 0 then advance() end
  end
else
  if KEYS[2] and ARGV[4] then
    local place = table.concat({int(now() + ARGV[4]), ARGV[2], ARGV[3], ARGV[6], ARGV[7], ARGV[8]}, ' ')
    redis.call('ZADD', KEYS[2], 'NX', int(micros - ARGV[5]), value)
    redis.call('HSET', KEYS[3], value, place)
    redis.call('PEXPIRE', KEYS[2], ARGV[4])
    redis.call('PEXPIRE', KEYS[3], ARGV[4])
  end
  return {0, held, redis.call('PTTL', KEYS[1])}
end
return {1, limit == 0 and held or value, KEYS[5] and next_token() or 0}
