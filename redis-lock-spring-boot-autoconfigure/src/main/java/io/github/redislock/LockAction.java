package io.github.redislock;

/**
 * Work that runs under a lock and has no result.
 *
 * @param <E> what the work may throw, passed on as it is
 */
@FunctionalInterface
public interface LockAction<E extends Throwable> {

    /** Does the work. The lease is closed automatically afterwards. */
    void run(Lease lease) throws E;
}
