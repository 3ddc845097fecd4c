package io.github.redislock.internal.queue;

import io.github.redislock.internal.lease.KeyLease;
import io.github.redislock.internal.store.LockKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a wait ended. Failures are values, because a busy lock is routine and exceptions should be created on the
 * caller's thread.
 */
public sealed interface Outcome {

    record Granted(List<KeyLease> keyLeases) implements Outcome {}

    /**
     * Someone else held the lock.
     *
     * @param value the lock's value, where known
     * @param ttlMillis what was left of its life; negative if unknown or endless
     * @param bySelf whether the waiting thread took the lease that is in its way
     */
    record Busy(LockKey key, @Nullable String value, long ttlMillis, boolean bySelf) implements Outcome {}

    record Unavailable(LockKey key, String reason, @Nullable Throwable cause) implements Outcome {}
}
