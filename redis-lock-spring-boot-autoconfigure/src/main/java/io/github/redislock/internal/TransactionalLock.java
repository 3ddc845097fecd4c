package io.github.redislock.internal;

/** What a front needs to know of a {@code RedisLock} to hold it for a transaction that is not bound to a thread. */
public interface TransactionalLock {

    /** The option of that name, or its default for this kind of lock. */
    boolean holdsUntilCommit();

    /** Equal for locks of one template with the same keys and mode, whatever their other options. */
    Object identity();
}
