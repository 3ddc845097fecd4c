package io.github.redislock.internal.scope;

import io.github.redislock.Lease;
import io.github.redislock.LockUnavailableException;
import io.github.redislock.internal.Checks;
import io.github.redislock.internal.lease.Tenure;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.Mode;
import io.github.redislock.internal.time.Futures;
import java.util.AbstractList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Finds and draws the fencing tokens of a lease's parts. */
final class Fencing {
    private Fencing() {}

    /** The keys of the parts, as a view. */
    static List<LockKey> keys(Holding[] parts) {
        return new AbstractList<>() {
            @Override
            public LockKey get(int index) {
                return parts[index].tenure.key();
            }

            @Override
            public int size() {
                return parts.length;
            }
        };
    }

    /** The tenure of this name among the parts, which are sorted. */
    static Tenure named(Holding[] parts, String name) {
        List<LockKey> keys = keys(parts);
        LockKey key = new LockKey(keys.get(0).prefix(), Checks.name(name));
        int index = Collections.binarySearch(keys, key);
        if (index < 0) {
            throw new IllegalArgumentException(key + " is not one of this lease's names");
        }
        return parts[index].tenure;
    }

    /** The tenure's token. If it has none yet, this waits for Redis, and the lease must be held. */
    static long token(Scopes scopes, Lease lease, Mode mode, Tenure tenure) {
        if (!mode.isExclusive()) {
            throw new IllegalStateException("Lock " + tenure.key() + " is held in " + mode
                    + " mode; only an exclusive lock has a fencing token");
        }
        if (tenure.fence() != 0) {
            return tenure.fence();
        }
        lease.ensureHeld();
        CompletableFuture<Long> drawn = tenure.drawFence(scopes.clock.now() + scopes.commandTimeout);
        Futures.await(drawn, scopes.commandTimeout, false);
        if (tenure.fence() != 0) {
            return tenure.fence();
        }
        lease.ensureHeld();
        Throwable cause = drawn.handle((token, failure) -> failure).getNow(null);
        throw new LockUnavailableException(
                tenure.key().name(), "Redis gave no fencing token for lock " + tenure.key(), cause);
    }
}
