-- Included after hold.lua and token.lua: the queue of waiting instances. docs/maintainers/redis-keys.md gives the format.
-- KEYS[2] their order, a sorted set of value -> arrival.
-- KEYS[3] their places, a hash of value -> "expiry limit ttl ticket waiters channel".

-- How long a waiter has to confirm a grant, which is also the usual life of a place.
local SHORT_GRANT = 1500
-- For how long after its attempt a waiter counts as alive.
local JUST_SEEN = 50

-- How many joint waiters a release asks at once.
local MOST_ASKED = 8

local publish_refused = false

local function leave(value)
  redis.call('ZREM', KEYS[2], value)
  redis.call('HDEL', KEYS[3], value)
end

local function keep_place(who, life, fields)
  redis.call('ZADD', KEYS[2], 'NX', int(who.arrival), who.value)
  redis.call('HSET', KEYS[3], who.value, int(now() + life) .. ' ' .. fields)
  if redis.call('PTTL', KEYS[3]) < tonumber(life) then
    redis.call('PEXPIRE', KEYS[2], life)
    redis.call('PEXPIRE', KEYS[3], life)
  end
end

-- A live waiter, or nil. Only a ticket with a leading 0 has options; the first release writes the attempt alone.
local function waiter_at(value)
  local expiry, limit, ttl, ticket, channel =
    string.match(redis.call('HGET', KEYS[3], value) or '', '^(%d+) (%S+) (%d+) (%d+) %d+ (.*)$')
  if not expiry or tonumber(expiry) <= now() then return nil end
  local ready, fenced, deaf, joint, weight, attempt = string.match(ticket, '^0(%d)(%d)(%d)(%d)(%d%d%d%d%d)(%d+)$')
  weight = tonumber(weight) or 1
  return {
    value = value, limit = limit + weight - 1, weight = weight, ttl = tonumber(ttl), left = expiry - now(),
    channel = channel, ticket = ticket, attempt = attempt, ready = ready == '1', fenced = fenced == '1',
    deaf = deaf == '1', joint = joint == '1'}
end

-- The first live waiter and its arrival.
local function first_waiter()
  while true do
    local first = redis.call('ZRANGE', KEYS[2], 0, 0, 'WITHSCORES')
    if not first[1] then return nil end
    local waiter = waiter_at(first[1])
    if waiter then return waiter, tonumber(first[2]) end
    leave(first[1])
  end
end

local function tell(waiter, message)
  local listeners = redis.pcall('PUBLISH', waiter.channel, message)
  publish_refused = publish_refused or type(listeners) == 'table'
  return type(listeners) ~= 'table'
end

-- Asks a waiter for an attempt, which shows that it is alive.
local function prompt(waiter)
  if waiter.attempt and not waiter.deaf then tell(waiter, 'next ' .. waiter.value) end
end

-- A joint waiter wants other names too, and takes all or none. It often cannot use a grant, and passing that on costs a
-- round trip each time. So where only a few such waiters queue, the lock stays free and all are asked at once. Each may
-- take it once those before it have left. Says whether they were asked.
local function ask_joint_waiters()
  local all = {}
  for i, value in ipairs(redis.call('ZRANGE', KEYS[2], 0, MOST_ASKED)) do
    local waiter = waiter_at(value)
    if i > MOST_ASKED or (waiter and not waiter.joint) then return false end
    all[#all + 1] = waiter
  end
  for _, waiter in ipairs(all) do tell(waiter, waiter.ticket .. ' ' .. waiter.value) end
  return true
end

local function since_attempt(waiter) return waiter.ready and SHORT_GRANT - waiter.left or math.huge end

-- An instance with very many waiters asks for long places. Before such places delay anyone they are all cut to the
-- usual life, so that the delays of dead waiters overlap.
local function call_the_roll()
  if redis.call('PTTL', KEYS[3]) <= SHORT_GRANT then return end
  for _, value in ipairs(redis.call('ZRANGE', KEYS[2], 0, -1)) do
    local waiter = waiter_at(value)
    if waiter and waiter.left > SHORT_GRANT then
      local rest = string.match(redis.call('HGET', KEYS[3], value), ' .*')
      redis.call('HSET', KEYS[3], value, int(now() + SHORT_GRANT) .. rest)
      prompt(waiter)
    end
  end
  redis.call('PEXPIRE', KEYS[2], int(SHORT_GRANT))
  redis.call('PEXPIRE', KEYS[3], int(SHORT_GRANT))
end

-- Gives a waiter the lock, and says whether it will hear of that. Unless it gets its full ttl, it must confirm the grant
-- before its place would have ended.
local function grant(waiter, full)
  take(waiter, full and waiter.ttl or math.min(waiter.left, waiter.ttl, SHORT_GRANT))
  local news = waiter.ticket
  if full then
    -- The waiter counts the life from its attempt.
    local life = waiter.ttl + math.max(0, since_attempt(waiter) - 1)
    news = waiter.attempt .. ',' .. int(life) .. ',' .. int(waiter.fenced and KEYS[5] and next_token() or 0)
  end
  return not waiter.deaf and tell(waiter, news .. ' ' .. (waiter.limit == 0 and held or waiter.value))
end

-- Grants the lock to the first live waiters for as long as they fit. With a caller that wants the lock too, it stops
-- where that caller's turn comes. Returns whether a waiter is left that must go before the caller.
local function advance(caller)
  local grants = 0
  while true do
    local waiter, arrival = first_waiter()
    if not waiter or (caller and (waiter.value == caller.value or caller.arrival < arrival)) then return false end
    if not fits(waiter) then
      if grants > 0 and since_attempt(waiter) > JUST_SEEN / 2 then prompt(waiter) end
      return true
    end
    if waiter.joint and not caller and ask_joint_waiters() then return true end
    -- Only the first, as a waiter that has just died keeps what it is given.
    local full = grants == 0 and not waiter.deaf and since_attempt(waiter) <= JUST_SEEN
    if not grant(waiter, full) then
      -- The lock must not lie idle until this waiter asks again, so its equals may pass it. Others would starve it.
      if not caller or (caller.limit == waiter.limit and caller.weight == waiter.weight) then
        drop(waiter, 0)
        return false
      end
    end
    leave(waiter.value)
    grants = grants + 1
    if not full then call_the_roll() end
  end
end
