package io.github.redislock.shedlock;

import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.internal.Checks;
import java.util.Optional;
import java.util.function.Function;
import net.javacrumbs.shedlock.core.ExtensibleLockProvider;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.SimpleLock;

/**
 * A lock provider for ShedLock that follows ShedLock's rules. A lock is not renewed, and ends after
 * {@code lockAtMostFor} unless it is extended. It takes no part in transactions, and a
 * {@link io.github.redislock.LockNameMapper} does not apply.
 */
public final class ShedLockProvider implements ExtensibleLockProvider {
    private final Function<String, RedisLock> locks;

    /** Creates a provider whose locks have the template's key prefix. */
    public ShedLockProvider(RedisLockOperations locks) {
        this.locks = Checks.given("The locks", locks)::lock;
    }

    /** Creates a provider with its own key prefix. ShedLock's provider for Redis uses {@code job-lock:default:}. */
    public ShedLockProvider(RedisLockOperations locks, String keyPrefix) {
        Checks.given("The locks", locks);
        Checks.keyPart("keyPrefix", keyPrefix);
        this.locks = name -> locks.lock(name).keyPrefix(keyPrefix);
    }

    @Override
    public Optional<SimpleLock> lock(LockConfiguration configuration) {
        return JobLock.take(locks.apply(configuration.getName()).unmapped(), configuration);
    }
}
