package io.github.redislock.internal.lease;

import io.github.redislock.internal.Text;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.LockStore;
import io.github.redislock.internal.store.Standing;
import io.github.redislock.internal.store.Token;
import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** What all held keys of one template share. */
public final class LeaseKeeper {
    private static final Log log = LogFactory.getLog(LeaseKeeper.class);
    private static final long FIRST_PAUSE = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long LONGEST_PAUSE = TimeUnit.SECONDS.toNanos(1);
    private static final long PAUSE_FOR_EACH_LOCK = TimeUnit.MICROSECONDS.toNanos(10);

    final LockStore store;
    final Clock clock;
    final RenewalBatcher renewals;
    final LongAdder leases = new LongAdder();
    final LongAdder renewalFailures = new LongAdder();
    private final LongAdder losses = new LongAdder();
    private final LongAdder releasing = new LongAdder();
    private final long longHold;
    private final ThrottledWarning longHoldWarning;
    private final ThrottledWarning lossWarning;
    private final ThrottledWarning releaseWarning;

    public LeaseKeeper(LockStore store, Clock clock, long longHold) {
        this.longHold = longHold;
        this.longHoldWarning = new ThrottledWarning(log, clock);
        this.store = store;
        this.clock = clock;
        this.renewals = new RenewalBatcher(store, clock);
        this.lossWarning = new ThrottledWarning(log, clock);
        this.releaseWarning = new ThrottledWarning(log, clock);
    }

    /**
     * Until when a key is safe to rely on, if a request sent at {@code sentAt} gave it this life. It allows 1% and 2 ms
     * for clock drift.
     */
    public static long validUntil(long sentAt, long life) {
        return sentAt + life - life / 100 - TimeUnit.MILLISECONDS.toNanos(2);
    }

    /**
     * Frees whatever the token has in Redis. If that fails, it is retried in the background until the key would have
     * expired anyway.
     *
     * @param restUntil until when others must still stay out
     * @return what Redis answered to the first try, or {@code HELD} if that failed
     */
    public CompletableFuture<Standing> release(
            Token token, long life, long restUntil, boolean quiet, boolean mayBlock) {
        CompletableFuture<Standing> held = new CompletableFuture<>();
        releasing.increment();
        release(token, restUntil, quiet, mayBlock, clock.now() + life, FIRST_PAUSE, held);
        return held;
    }

    private void release(
            Token token,
            long restUntil,
            boolean quiet,
            boolean mayBlock,
            long giveUpAt,
            long pause,
            CompletableFuture<Standing> held) {
        Futures.when(store.release(token, Math.max(0, restUntil - clock.now()), quiet, mayBlock), (answer, failure) -> {
            long retryAt = clock.now() + pause;
            if (failure != null && retryAt < giveUpAt) {
                if (log.isDebugEnabled()) {
                    log.debug("Could not release lock " + token.key() + "; will retry", failure);
                }
                clock.at(
                        retryAt,
                        () -> release(
                                token, restUntil, false, false, giveUpAt, Math.min(2 * pause, longestPause()), held));
            } else {
                releasing.decrement();
                if (failure != null) {
                    releaseWarning.give(
                            () -> "Gave up releasing lock " + token.key() + ", which is left to expire: "
                                    + NestedExceptionUtils.getMostSpecificCause(failure),
                            failure);
                }
            }
            held.complete(answer == null ? Standing.HELD : answer);
        });
    }

    /**
     * The longest pause between tries. It grows with the number of locks, so that retries in an outage do not keep the
     * timer busy.
     */
    long longestPause() {
        return Math.max(LONGEST_PAUSE, (leases.sum() + releasing.sum()) * PAUSE_FOR_EACH_LOCK);
    }

    /** Returns whether the lease has passed the threshold. */
    boolean warnIfLong(KeyLease lease, long age) {
        if (longHold == 0 || age < longHold) {
            return false;
        }
        longHoldWarning.give(
                () -> "Lock " + lease.key() + ", taken by thread "
                        + Text.quote(lease.thread().getName())
                        + ", has been held for more than " + Text.of(Duration.ofNanos(longHold))
                        + ". If its work can hang, set hold-at-most. If this is normal, raise redis-lock.long-hold-warning.",
                null);
        return true;
    }

    void lost(LockKey key, @Nullable String reason) {
        losses.increment();
        lossWarning.give(() -> "Lock " + key + " was lost: " + reason, null);
    }

    public long leases() {
        return leases.sum();
    }

    public long losses() {
        return losses.sum();
    }

    public long renewalFailures() {
        return renewalFailures.sum();
    }

    /** How many releases Redis has not answered yet. */
    public long releasing() {
        return releasing.sum();
    }
}
