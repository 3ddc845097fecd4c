package io.github.redislock.deployment;

import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.until;

import io.github.redislock.Lease;
import io.github.redislock.RedisLockSettings;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.contract.Resources;
import io.github.redislock.contract.Waits;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Timeout;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** A test that starts servers and templates of its own, and has them ended afterwards. */
@Timeout(120)
abstract class Deployment {
    @AutoClose
    private final Resources resources = new Resources();

    public final <T> T managed(T resource) {
        return resources.add(resource);
    }

    /** A template with default settings that has taken a lock once. */
    public final RedisLockTemplate connected(RedisConnectionFactory factory) {
        return connected(factory, RedisLockSettings.builder());
    }

    final RedisLockTemplate connected(RedisConnectionFactory factory, RedisLockSettings.Builder settings) {
        RedisLockTemplate locks = template(factory, settings);
        locks.lock("warm-up").waitUpTo(Waits.PATIENCE).run(lease -> {});
        return locks;
    }

    public final RedisLockTemplate template(RedisConnectionFactory factory, RedisLockSettings.Builder settings) {
        // A failed test leaves leases open.
        return managed(new RedisLockTemplate(
                factory, settings.shutdownTimeout(Duration.ZERO).build()));
    }

    /** Passes a lock from one instance to another that waits for it in Redis. */
    static Lease handOver(RedisLockTemplate from, RedisLockTemplate to, String name) throws Exception {
        CompletableFuture<Lease> next;
        try (Lease first = from.acquire(name)) {
            next = to.lock(name).waitUpTo(Waits.PATIENCE).acquireAsync();
            until(
                    "the other instance waits",
                    () -> from.holder(name).orElseThrow().waiting() == 1);
        }
        return result(next);
    }
}
