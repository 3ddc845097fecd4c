-- The Redis commands that the scripts use, on a table. The simulation provides clock() and publish().
-- No entry is ever set to nil: LuaJ's tables can lose other entries after a removal.

local data, expiry = {}, {}

local function millis() return math.floor(clock() / 1000) end

local function get(key)
  if expiry[key] and expiry[key] < millis() then data[key], expiry[key] = false, false end
  return data[key]
end

local function delete(key)
  local existed = get(key)
  data[key], expiry[key] = false, false
  return existed and 1 or 0
end

local function put(key, field, value)
  local old, copy = (get(key) or {})[field], {}
  for name, each in pairs(get(key) or {}) do
    if name ~= field then copy[name] = each end
  end
  if value then copy[field] = value end
  data[key] = copy
  if next(copy) == nil then delete(key) end
  return old
end

local function field(key, name) return (get(key) or {})[name] or false end

local function sum(command, ...)
  local total = 0
  for _, key in ipairs({...}) do total = total + command(key) end
  return total
end

local function expire_at(key, time)
  if not get(key) then return 0 end
  if time <= millis() then delete(key) else expiry[key] = time end
  return 1
end

local function members(key)
  local set, sorted = get(key) or {}, {}
  for member in pairs(set) do sorted[#sorted + 1] = member end
  table.sort(sorted, function(a, b) return set[a] < set[b] or (set[a] == set[b] and a < b) end)
  return sorted, set
end

local commands = {
  GET = function(key) return get(key) or false end,
  DEL = function(...) return sum(delete, ...) end,
  EXISTS = function(...) return sum(function(key) return get(key) and 1 or 0 end, ...) end,
  TIME = function() return {math.floor(clock() / 1000000), clock() % 1000000} end,
  PTTL = function(key) return not get(key) and -2 or expiry[key] and expiry[key] - millis() or -1 end,
  PEXPIRE = function(key, ttl) return expire_at(key, millis() + ttl) end,
  PEXPIREAT = function(key, time) return expire_at(key, tonumber(time)) end,
  HGET = field,
  HSET = put,
  HDEL = function(key, name) return put(key, name, nil) and 1 or 0 end,
  ZSCORE = field,
  PUBLISH = publish,
}
commands.ZREM = commands.HDEL

function commands.SET(key, value, option, ttl)
  data[key] = value
  if option == 'PX' then expiry[key] = millis() + ttl end
end

function commands.MGET(...)
  local values = {}
  for i, key in ipairs({...}) do values[i] = get(key) or false end
  return values
end

function commands.ZADD(key, a, b, c)
  if a ~= 'NX' then put(key, b, tonumber(a)) elseif not field(key, c) then put(key, c, tonumber(b)) end
end

function commands.ZCOUNT(key, least)
  local count = 0
  for _, score in pairs(get(key) or {}) do count = count + (score >= tonumber(least) and 1 or 0) end
  return count
end

function commands.ZREMRANGEBYSCORE(key, _, below)
  for _, member in ipairs((members(key))) do
    if field(key, member) < tonumber(string.sub(below, 2)) then put(key, member, nil) end
  end
end

function commands.ZRANGE(key, from, to, with_scores)
  local sorted, set = members(key)
  local range = {}
  for i = math.max(1, from < 0 and #sorted + from + 1 or from + 1), to < 0 and #sorted + to + 1 or to + 1 do
    range[#range + 1] = sorted[i]
    if with_scores and sorted[i] then range[#range + 1] = set[sorted[i]] end
  end
  return range
end

local READS = {GET = 1, MGET = 1, EXISTS = 1, TIME = 1, PTTL = 1, HGET = 1, ZSCORE = 1, ZCOUNT = 1, ZRANGE = 1}

local function call(name, ...)
  wrote = wrote or not READS[name]
  return commands[name](...)
end

redis = {call = call, pcall = call}
unpack = table.unpack

-- The scripts format only whole numbers.
function string.format(_, number) return tostring(math.floor(number + 0.5)) end

function set_if_absent(key, value, ttl)
  if get(key) then return {0} end
  call('SET', key, value, 'PX', ttl)
  return {1}
end

function count_keys()
  local keys = {}
  for key in pairs(data) do keys[#keys + 1] = key end
  return commands.EXISTS(unpack(keys))
end

function has_holder(key, value)
  local held = get(key)
  if not held or string.sub(held, 1, 11) ~= 'redis-lock:' then return held == value end
  for other in pairs(data) do
    if string.sub(other, 1, #key + 2) == key .. '\255h' then return (field(other, value) or 0) >= millis() end
  end
end
