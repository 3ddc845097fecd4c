package io.github.redislock.faultrun.worker;

import io.github.redislock.RedisLock;
import io.github.redislock.faultrun.history.Event.Mode;
import java.time.Duration;
import java.util.List;

/**
 * A lock to take, and what holding it means.
 *
 * @param soleCaller whether no other thread of this worker asks for the name
 */
record Claim(
        RedisLock lock, List<String> names, Mode mode, int permits, boolean renews, Duration ttl, boolean soleCaller) {

    Claim(RedisLock lock, List<String> names, Mode mode, int permits, boolean renews) {
        this(lock, names, mode, permits, renews, Worker.TTL, false);
    }

    Claim(RedisLock lock, String name, Mode mode) {
        this(lock, List.of(name), mode, 1, true);
    }

    /** A lock whose ttl is far longer than any one fault. */
    static Claim lasting(RedisLock lock, String name) {
        return new Claim(
                lock.ttl(Worker.LONGEST_TTL), List.of(name), Mode.EXCLUSIVE, 1, true, Worker.LONGEST_TTL, true);
    }
}
