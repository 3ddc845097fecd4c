package io.github.redislock.contract;

import static io.github.redislock.contract.Waits.eventually;
import static io.github.redislock.contract.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.LockHolder;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.internal.front.Engine;
import java.time.Duration;
import java.util.stream.Stream;

/** Two instances, the store, and a lock name that is one test's own, as is every name that starts with it. */
public final class Scene {

    /** A ttl that a test outlasts, yet long enough for renewals to be in time on a busy machine. */
    public static final Duration SHORT_TTL = Duration.ofMillis(1200);

    /** Long enough for a waiter to make several attempts. */
    public static final Duration MOMENT = Duration.ofMillis(300);

    public final RedisLockTemplate a;
    public final RedisLockTemplate b;
    public final Store store;
    public final String name;
    public final String key;

    Scene(RedisLockTemplate a, RedisLockTemplate b, Store store, String name) {
        this.a = a;
        this.b = b;
        this.store = store;
        this.name = name;
        this.key = "lock:" + name;
    }

    /** The value of the lock's key, or null. */
    public String value() {
        return store.get(key);
    }

    /** The milliseconds that the lock's key has left, as {@code PTTL} gives them. */
    public long pttl() {
        return store.pttl(key);
    }

    public LockHolder holder() {
        return b.holder(name).orElseThrow();
    }

    public void awaitFree() {
        until("the key is gone", () -> value() == null);
    }

    /** Waits until this many callers of {@code b} stand in the queue in Redis. {@code b} would count them too early. */
    public void awaitQueued(int waiters) {
        eventually(() -> assertThat(a.holder(name).orElseThrow().waiting())
                .as("waiters in Redis")
                .isEqualTo(waiters));
    }

    void awaitNothingLeft() {
        eventually(() -> {
            assertThat(store.keys(key)).as("keys left").isEmpty();
            assertThat(Stream.of(Engine.monitorOf(a), Engine.monitorOf(b))
                            .flatMap(monitor -> Stream.concat(
                                    monitor.leases(Integer.MAX_VALUE).stream(),
                                    monitor.waiting(Integer.MAX_VALUE).stream())))
                    .as("leases and waiters left")
                    .noneMatch(user -> user.name().contains(name));
        });
    }
}
