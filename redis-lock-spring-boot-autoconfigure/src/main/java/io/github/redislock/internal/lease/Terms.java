package io.github.redislock.internal.lease;

import io.github.redislock.internal.store.Mode;

/**
 * How a lock is to be taken and kept. Times are in nanoseconds.
 *
 * @param atLeast 0 if unset
 * @param atMost {@link Clock#FOREVER} if unset
 */
public record Terms(
        Mode mode, long ttl, boolean autoRenew, long atLeast, long atMost, long retryInterval, boolean fenced) {

    /** The key's first life. It covers the minimum hold, which thereby survives a crash. */
    public long firstTtl() {
        return Math.max(ttl, atLeast);
    }

    /** Whether a hold won on these terms is just what the other asks for. */
    public boolean serves(Terms other) {
        return mode.equals(other.mode) && ttl == other.ttl && autoRenew == other.autoRenew && atLeast == other.atLeast;
    }

    /** Whether a hold that has been in use on these terms is as good as a new one to the other. */
    public boolean passesTo(Terms other) {
        return autoRenew && atLeast == 0 && serves(other);
    }
}
