-- The commit guard of redis-lock: one row for each lock name in recent use, and two that count generations.
CREATE TABLE IF NOT EXISTS redis_lock_guard (
    name_hash VARCHAR(64) NOT NULL PRIMARY KEY,
    version BIGINT NOT NULL,
    used_in BIGINT NOT NULL,
    idle_in BIGINT
);
