-- A write that leaves nothing behind. It must write every time, because WAIT succeeds at once after no write.
-- KEYS: a key that no lock has.
-- Returns {1}.
redis.call('SET', KEYS[1], '', 'PX', '1000')
return {redis.call('DEL', KEYS[1])}
