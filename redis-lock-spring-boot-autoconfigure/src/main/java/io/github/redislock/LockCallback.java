package io.github.redislock;

import org.jspecify.annotations.Nullable;

/**
 * Work that runs under a lock and has a result.
 *
 * @param <T> the result
 * @param <E> what the work may throw, passed on as it is
 */
@FunctionalInterface
public interface LockCallback<T extends @Nullable Object, E extends Throwable> {

    /** Does the work. The lease is closed automatically afterwards. */
    T call(Lease lease) throws E;
}
