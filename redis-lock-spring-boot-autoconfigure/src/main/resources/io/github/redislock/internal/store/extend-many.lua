-- Compare-and-extend for many sole holders.
-- KEYS: the lock of each. ARGV: the exact value and the ttl of each.
-- Returns 1 for each that it extended, and -1 for each that is left to extend.lua.

local values = redis.call('MGET', unpack(KEYS))
local answers = {}
for i = 1, #KEYS do
  answers[i] = -1
  if values[i] == ARGV[2 * i - 1] and redis.call('PTTL', KEYS[i]) <= tonumber(ARGV[2 * i]) then
    answers[i] = redis.call('PEXPIRE', KEYS[i], ARGV[2 * i])
  end
end
return answers
