package io.github.redislock.internal.scope;

/** Whom a lease belongs to. */
public enum LeaseOwner {
    /** To a stretch of one thread's code, which that thread re-enters. */
    SCOPE,
    /** To whoever has the lease object. */
    HANDLE,
    /** To async work. The thread that ends it is arbitrary, so that thread's transaction is no concern of it. */
    STAGE
}
