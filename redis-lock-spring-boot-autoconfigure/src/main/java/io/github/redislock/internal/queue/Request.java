package io.github.redislock.internal.queue;

import io.github.redislock.internal.lease.Terms;

/**
 * One call's request for a lock.
 *
 * @param waitEnd when to stop waiting for a holder
 * @param deadline when to stop waiting for Redis
 * @param wantsHolder whether a busy outcome should name the holder, even at the cost of a round trip
 * @param seniority for how long the call has waited for other names, which counts towards its position
 */
public record Request(
        Terms terms, Thread thread, long start, long waitEnd, long deadline, boolean wantsHolder, long seniority) {

    public Request(Terms terms, Thread thread, long start, long waitEnd, long deadline, boolean wantsHolder) {
        this(terms, thread, start, waitEnd, deadline, wantsHolder, 0);
    }

    /** When the call began, which decides its position in every queue. */
    long arrival() {
        return start - seniority;
    }
}
