package io.github.redislock.internal.scope;

/** Who owns a lease. */
public enum LeaseOwner {
    /** A block of code on one thread. That thread can re-enter the lock. */
    SCOPE,
    /** Whoever has the lease object. */
    HANDLE,
    /** Async work. Any thread may end it, so it ignores the transaction of that thread. */
    STAGE
}
