package io.github.redislock.internal.scope;

import io.github.redislock.Lease;
import io.github.redislock.LockUnavailableException;
import io.github.redislock.internal.Checks;
import io.github.redislock.internal.lease.KeyLease;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.Mode;
import io.github.redislock.internal.time.Futures;
import java.util.AbstractList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Gets the fencing tokens of a lease. A lease has one part for each of its names. */
final class Fencing {
    private Fencing() {}

    /** The keys of the parts, as a view. */
    static List<LockKey> keys(CountedLease[] parts) {
        return new AbstractList<>() {
            @Override
            public LockKey get(int index) {
                return parts[index].keyLease.key();
            }

            @Override
            public int size() {
                return parts.length;
            }
        };
    }

    /** The key lease of this name among the parts, which are sorted. */
    static KeyLease named(CountedLease[] parts, String name) {
        List<LockKey> keys = keys(parts);
        LockKey key = new LockKey(keys.get(0).prefix(), Checks.name(name));
        int index = Collections.binarySearch(keys, key);
        if (index < 0) {
            throw new IllegalArgumentException(key + " is not one of this lease's names");
        }
        return parts[index].keyLease;
    }

    /** The key lease's token. If it has none yet, this waits for Redis, and the lease must be held. */
    static long token(Scopes scopes, Lease lease, Mode mode, KeyLease keyLease) {
        if (!mode.isExclusive()) {
            throw new IllegalStateException("Lock " + keyLease.key() + " is held in " + mode
                    + " mode; only an exclusive lock has a fencing token");
        }
        if (keyLease.fence() != 0) {
            return keyLease.fence();
        }
        lease.ensureHeld();
        CompletableFuture<Long> drawn = keyLease.drawFence(scopes.clock.now() + scopes.commandTimeout);
        Futures.await(drawn, scopes.commandTimeout, false);
        if (keyLease.fence() != 0) {
            return keyLease.fence();
        }
        lease.ensureHeld();
        Throwable cause = drawn.handle((token, failure) -> failure).getNow(null);
        throw new LockUnavailableException(
                keyLease.key().name(), "Redis gave no fencing token for lock " + keyLease.key(), cause);
    }
}
