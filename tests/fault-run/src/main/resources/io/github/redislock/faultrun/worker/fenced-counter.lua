-- KEYS[1]  a hash: the counter's value and the highest token seen
-- ARGV[1]  the caller's fencing token
-- ARGV[2]  the value to write; absent for a read
-- Returns the value, or -1 for a stale token. A read fences too, or an older holder could write in between.
if tonumber(ARGV[1]) < tonumber(redis.call('HGET', KEYS[1], 'token') or 0) then
  return -1
end
redis.call('HSET', KEYS[1], 'token', ARGV[1])
if ARGV[2] then
  redis.call('HSET', KEYS[1], 'value', ARGV[2])
end
return tonumber(redis.call('HGET', KEYS[1], 'value') or 0)
