-- One step of a search for keys. It is a script so that it goes to a primary, and behind renewals. Writes nothing.
-- KEYS: any key of the server to search. ARGV: cursor, pattern, how many keys to look at.
-- Returns {the next cursor, then the keys that match}.

local found = redis.call('SCAN', ARGV[1], 'MATCH', ARGV[2], 'COUNT', ARGV[3])
table.insert(found[2], 1, found[1])
return found[2]
