package io.github.redislock.integration;

import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.internal.Checks;
import io.github.redislock.internal.Text;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import org.springframework.integration.support.locks.RenewableLockRegistry;

/**
 * A lock registry for Spring Integration, for example for aggregators and the leader initiator. A lock is renewed for
 * as long as it is held. A {@link io.github.redislock.LockNameMapper} does not apply, because the framework's threads
 * have no tenant.
 */
@SuppressWarnings("rawtypes") // The interface has no type parameter in Spring Integration 6.
public final class IntegrationLockRegistry implements RenewableLockRegistry {
    private final Function<String, RedisLock> locks;
    private final Map<RegistryLock.Owner, RegistryLock.Entries> held = new ConcurrentHashMap<>();

    /** Creates a registry whose locks have the template's key prefix. */
    public IntegrationLockRegistry(RedisLockOperations locks) {
        this.locks = Checks.given("The locks", locks)::lock;
    }

    /** Creates a registry with its own key prefix. {@code RedisLockRegistry} uses its registry key and a colon. */
    public IntegrationLockRegistry(RedisLockOperations locks, String keyPrefix) {
        Checks.given("The locks", locks);
        Checks.keyPart("keyPrefix", keyPrefix);
        this.locks = name -> locks.lock(name).keyPrefix(keyPrefix);
    }

    /** Returns the lock of a key, which must be a {@code String}. */
    @Override
    public Lock obtain(Object lockKey) {
        String name = nameOf(lockKey);
        // Settings that limit ordinary work would make a healthy leader lose its lock again and again.
        return new RegistryLock(
                name, locks.apply(name).unmapped().autoRenew(true).holdAtMost(Checks.TEN_YEARS), held);
    }

    /**
     * Checks that this instance still holds the lock. Renewal itself is automatic.
     *
     * @throws IllegalStateException if it is not locked here, or was lost
     */
    @Override
    public void renewLock(Object lockKey) {
        String name = nameOf(lockKey);
        if (held.entrySet().stream()
                .noneMatch(entry -> entry.getKey().name().equals(name)
                        && entry.getValue().lease().isHeld())) {
            throw new IllegalStateException(
                    "Lock " + Text.quote(name) + " cannot be renewed: it is not held here, or was lost");
        }
    }

    /** Like {@link #renewLock(Object)}. The ttl is ignored, because the lock is renewed while its holder lives. */
    @Override
    public void renewLock(Object lockKey, Duration ttl) {
        renewLock(lockKey);
    }

    private static String nameOf(Object lockKey) {
        if (Checks.given("The lock key", lockKey) instanceof String name) {
            return name;
        }
        throw new IllegalArgumentException(
                "A lock key must be a String, but is a " + lockKey.getClass().getName());
    }
}
