package io.github.redislock.internal.queue;

import io.github.redislock.internal.lease.Terms;

/**
 * One call's wish for a lock.
 *
 * @param waitEnd when to stop waiting for a holder
 * @param deadline when to stop waiting for Redis
 * @param wantsHolder whether a busy outcome should name the holder, even at the cost of a round trip
 */
public record Request(Terms terms, Thread thread, long start, long waitEnd, long deadline, boolean wantsHolder) {}
