-- Compare-and-delete for many sole holders that nobody waits for, in three commands.
-- KEYS: the lock and the queue of each. ARGV: the exact value of each.
-- Returns 1 for each that it deleted, and -1 for each that is left to release.lua.

local locks, queues = {}, {}
for i = 1, #ARGV do
  locks[i], queues[i] = KEYS[2 * i - 1], KEYS[2 * i]
end

local values = redis.call('MGET', unpack(locks))
local unwanted = redis.call('EXISTS', unpack(queues)) == 0
local answers, mine = {}, {}
for i = 1, #ARGV do
  if values[i] == ARGV[i] and (unwanted or redis.call('EXISTS', queues[i]) == 0) then
    answers[i], mine[#mine + 1] = 1, locks[i]
  else
    answers[i] = -1
  end
end
if mine[1] then redis.call('DEL', unpack(mine)) end
return answers
