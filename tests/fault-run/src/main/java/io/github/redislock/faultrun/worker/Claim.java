package io.github.redislock.faultrun.worker;

import io.github.redislock.RedisLock;
import io.github.redislock.faultrun.history.Event.Mode;
import java.util.List;

/** A lock to take, and what holding it means. */
record Claim(RedisLock lock, List<String> names, Mode mode, int permits, boolean renews) {

    Claim(RedisLock lock, String name, Mode mode) {
        this(lock, List.of(name), mode, 1, true);
    }
}
