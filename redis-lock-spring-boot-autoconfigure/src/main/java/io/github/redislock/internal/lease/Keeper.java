package io.github.redislock.internal.lease;

import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.LockStore;
import io.github.redislock.internal.store.Token;
import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** What all holds of one template share. */
public final class Keeper {
    private static final Log log = LogFactory.getLog(Keeper.class);
    private static final int WARNINGS_A_SECOND = 20;
    private static final long FIRST_PAUSE = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long LONGEST_PAUSE = TimeUnit.SECONDS.toNanos(1);

    final LockStore store;
    final Clock clock;
    final long commandTimeout;
    final LongAdder leases = new LongAdder();
    private final LongAdder losses = new LongAdder();
    final LongAdder renewalFailures = new LongAdder();
    private final LongAdder releasing = new LongAdder();
    private long warningSecond;
    private int warnings;

    public Keeper(LockStore store, Clock clock, long commandTimeout) {
        this.store = store;
        this.clock = clock;
        this.commandTimeout = commandTimeout;
    }

    /** Until when a key can be counted on that a request sent at {@code sentAt} gave this life, on a clock 1% off. */
    public static long validUntil(long sentAt, long life) {
        return sentAt + life - life / 100 - TimeUnit.MILLISECONDS.toNanos(2);
    }

    /**
     * Frees whatever the token has in Redis. If that fails, it is retried in the background until the key would have
     * expired anyway.
     *
     * @param restUntil until when others must still stay out
     * @return false only if Redis answered the first try, and the token held nothing
     */
    public CompletableFuture<Boolean> release(Token token, long life, long restUntil, boolean quiet) {
        CompletableFuture<Boolean> held = new CompletableFuture<>();
        releasing.increment();
        release(token, restUntil, quiet, clock.now() + life, FIRST_PAUSE, held);
        return held;
    }

    private void release(
            Token token, long restUntil, boolean quiet, long giveUpAt, long pause, CompletableFuture<Boolean> held) {
        Futures.when(store.release(token, Math.max(0, restUntil - clock.now()), quiet), (answer, failure) -> {
            long retryAt = clock.now() + pause;
            if (failure != null && retryAt < giveUpAt) {
                if (log.isDebugEnabled()) {
                    log.debug("Could not release lock " + token.key() + "; will retry", failure);
                }
                clock.at(
                        retryAt,
                        () -> release(token, restUntil, false, giveUpAt, Math.min(2 * pause, LONGEST_PAUSE), held));
            } else {
                releasing.decrement();
            }
            held.complete(answer == null || answer);
        });
    }

    /** An outage loses every lease at once, and the thread that watches deadlines must not be kept writing the log. */
    void lost(LockKey key, @Nullable String reason) {
        losses.increment();
        int count = countWarning();
        if (count <= WARNINGS_A_SECOND) {
            log.warn("Lock " + key + " was lost: " + reason
                    + (count == WARNINGS_A_SECOND ? ". Further losses in this second are logged at debug level." : ""));
        } else if (log.isDebugEnabled()) {
            log.debug("Lock " + key + " was lost: " + reason);
        }
    }

    private synchronized int countWarning() {
        long second = TimeUnit.NANOSECONDS.toSeconds(clock.now());
        warnings = second == warningSecond ? warnings + 1 : 1;
        warningSecond = second;
        return warnings;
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
