package io.github.redislock.shedlock;

import io.github.redislock.Lease;
import io.github.redislock.LockBusyException;
import io.github.redislock.LockLostException;
import io.github.redislock.RedisLock;
import io.github.redislock.internal.Checks;
import io.github.redislock.internal.MinimumHold;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import net.javacrumbs.shedlock.core.AbstractSimpleLock;
import net.javacrumbs.shedlock.core.ClockProvider;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.SimpleLock;

/**
 * Adapts a lease to ShedLock's lock interface. It is taken with {@link RedisLock#executeAsync}, which does not join the
 * caller's transaction.
 */
final class JobLock extends AbstractSimpleLock {
    private static final Duration MILLISECOND = Duration.ofMillis(1);

    private final Lease lease;

    /** Ends the lease, and waits for its release. */
    private final Runnable release;

    private JobLock(LockConfiguration configuration, Lease lease, Runnable release) {
        super(configuration);
        this.lease = lease;
        this.release = release;
    }

    static Optional<SimpleLock> take(RedisLock lock, LockConfiguration configuration) {
        CompletableFuture<Lease> granted = new CompletableFuture<>();
        CompletableFuture<Boolean> unlocked = new CompletableFuture<>();
        CompletableFuture<Boolean> released = lock.autoRenew(false)
                .ttl(until(configuration.getLockAtMostUntil(), Checks.MIN_TTL))
                .holdAtMost(until(configuration.getLockAtMostUntil(), MILLISECOND))
                // An extension may change lockAtLeastFor, so the real value is set at the unlock.
                .holdAtLeast(MILLISECOND)
                .executeAsync(lease -> {
                    granted.complete(lease);
                    return unlocked;
                })
                // ShedLock's unlock does not report a loss. It has been logged.
                .exceptionally(granted::completeExceptionally);
        try {
            return Optional.of(new JobLock(configuration, granted.join(), () -> {
                unlocked.complete(true);
                released.join();
            }));
        } catch (CompletionException e) {
            if (e.getCause() instanceof LockBusyException) {
                return Optional.empty();
            }
            throw e.getCause() instanceof RuntimeException failure ? failure : e;
        }
    }

    @Override
    protected void doUnlock() {
        MinimumHold.endIn(lease, until(lockConfiguration.getLockAtLeastUntil(), Duration.ZERO));
        release.run();
    }

    @Override
    protected Optional<SimpleLock> doExtend(LockConfiguration extended) {
        try {
            lease.extend(until(extended.getLockAtMostUntil(), Checks.MIN_TTL));
            return Optional.of(new JobLock(extended, lease, release));
        } catch (LockLostException e) {
            release.run();
            return Optional.empty();
        }
    }

    private static Duration until(Instant end, Duration least) {
        // ShedLock's clock counts whole milliseconds, so a smaller remainder may have passed already.
        Duration left = Duration.between(ClockProvider.now(), end).truncatedTo(ChronoUnit.MILLIS);
        if (left.compareTo(Checks.TEN_YEARS) > 0) {
            return Checks.TEN_YEARS;
        }
        return left.compareTo(least) < 0 ? least : left;
    }
}
