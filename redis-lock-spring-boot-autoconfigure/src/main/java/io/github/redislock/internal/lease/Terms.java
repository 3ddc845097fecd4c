package io.github.redislock.internal.lease;

import io.github.redislock.internal.store.Mode;
import java.util.concurrent.TimeUnit;

/**
 * How a lock is to be taken and kept. Times are in nanoseconds.
 *
 * @param atLeast 0 if unset
 * @param atMost {@code Clock.FOREVER} if unset
 */
public record Terms(
        Mode mode, long ttl, boolean autoRenew, long atLeast, long atMost, long retryInterval, boolean fenced) {

    /** A key's life counts from the request, and {@code atMost} from the answer. */
    private static final long ROUND_TRIP_ALLOWANCE = TimeUnit.MILLISECONDS.toNanos(200);

    /** The ttl, reduced to what {@code atMost} can use. A dead holder must not block others longer than a hung one. */
    public long usableTtl() {
        return ttlToCover(atMost);
    }

    /** The key's first ttl. It covers the minimum hold, so that the minimum also applies after a crash. */
    public long firstTtl() {
        return Math.max(usableTtl(), atLeast);
    }

    /** Whether a lease may begin on a key that stays valid for this long. */
    public boolean canBeginWith(long timeLeft) {
        return timeLeft > Math.min(ttl, atMost) / 2;
    }

    /** Whether a key that was taken on these terms is exactly what the other terms ask for. */
    public boolean serves(Terms other) {
        return mode.equals(other.mode)
                && ttl == other.ttl
                && usableTtl() == other.usableTtl()
                && autoRenew == other.autoRenew
                && atLeast == other.atLeast;
    }

    /** Whether a key that is already in use on these terms is as good as a new one for the other terms. */
    public boolean passesTo(Terms other) {
        return autoRenew && atLeast == 0 && serves(other);
    }

    /** The ttl for a key that is needed for this long only. */
    long ttlToCover(long needed) {
        return needed >= ttl ? ttl : Math.min(ttl, needed + needed / 50 + ROUND_TRIP_ALLOWANCE);
    }
}
