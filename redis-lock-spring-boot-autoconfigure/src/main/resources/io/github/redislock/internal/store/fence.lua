-- Draws a fencing token for the exclusive holder.
-- KEYS: lock, then optionally queue, places, holders, fencing key. ARGV: value.
-- Returns {token}, or {0, why not} if the value does not hold the lock.
--#include hold
--#include token

return {sole({value = ARGV[1]}) and next_token() or 0, why_not()}
