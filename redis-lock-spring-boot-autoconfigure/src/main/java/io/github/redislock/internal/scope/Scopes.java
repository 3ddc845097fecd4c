package io.github.redislock.internal.scope;

import io.github.redislock.internal.lease.Tenure;
import io.github.redislock.internal.monitor.LockObserver;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.Mode;
import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One template's holdings by thread, and what its leases share. */
public final class Scopes {

    /** The open scopes of all templates, innermost last. Idle threads keep an empty JDK list, and no class of ours. */
    private static final ThreadLocal<List<ScopedLease>> OPEN = ThreadLocal.withInitial(ArrayList::new);

    final Clock clock;
    final long commandTimeout;
    final Supplier<@Nullable Transaction> transactions;
    final Executor callbacks;
    final Executor lossCallbacks;

    /** What a thread may take again. Concurrent, as a lease can be closed from any thread. */
    private final ThreadLocal<Map<LockKey, Holding>> holdings = ThreadLocal.withInitial(ConcurrentHashMap::new);

    public Scopes(
            Clock clock,
            long commandTimeout,
            Supplier<@Nullable Transaction> transactions,
            Executor callbacks,
            Executor lossCallbacks) {
        this.clock = clock;
        this.commandTimeout = commandTimeout;
        this.transactions = transactions;
        this.callbacks = callbacks;
        this.lossCallbacks = lossCallbacks;
    }

    /** This thread's open scopes, innermost last. Whoever opens one adds it, and removes it on the same thread. */
    public static List<ScopedLease> open() {
        return OPEN.get();
    }

    /** Throws if one of this thread's open scopes has lost its lock. */
    public static void ensureNoneLost() {
        open().forEach(ScopedLease::ensureNotLost);
    }

    /**
     * Takes again those of the keys that this thread may, with no I/O. The result has null for each other key.
     *
     * @throws IllegalStateException if that would turn a read lock into a write lock
     */
    public @Nullable Holding[] reenter(List<LockKey> keys, Mode mode, Use use) {
        @Nullable Holding[] parts = new Holding[keys.size()];
        Map<LockKey, Holding> mine = holdings.get();
        if (mine.isEmpty()) {
            return parts;
        }
        for (LockKey key : keys) {
            Holding holding = mine.get(key);
            if (holding != null && mode.isExclusive() && holding.tenure.mode().isRead()) {
                throw new IllegalStateException(
                        "This thread has the read lock " + key
                                + " and asks for its write lock, which would wait for itself. Take the write lock first; a read lock inside it is allowed.");
            }
        }
        for (int i = 0; i < parts.length; i++) {
            Holding holding = mine.get(keys.get(i));
            if (holding != null && holding.tenure.mode().isSemaphore() == mode.isSemaphore() && holding.enter(use)) {
                parts[i] = holding;
            }
        }
        return parts;
    }

    /** Whether a scope or a transaction of this thread has a lock. */
    public boolean holdsAny() {
        return !holdings.get().isEmpty();
    }

    /** Undoes {@link #reenter} when the other keys could not be had. */
    public void retreat(@Nullable Holding[] parts, Use use) {
        for (Holding part : parts) {
            if (part != null) {
                Futures.when(part.leave(use), (held, failure) -> {});
            }
        }
    }

    /** Makes the lease from the parts that were re-entered and, in the gaps between them, the new tenures in order. */
    public ScopedLease lease(
            @Nullable Holding[] reentered,
            List<Tenure> tenures,
            Mode mode,
            Use use,
            boolean holdUntilCommit,
            LockObserver.@Nullable Call call) {
        Holding[] parts = new Holding[reentered.length];
        for (int i = 0, next = 0; i < parts.length; i++) {
            Holding part = reentered[i];
            if (part == null) {
                Runnable ifUnreachable =
                        call == null || next > 0 ? null : () -> lossCallbacks.execute(() -> call.ended(true));
                part = new Holding(tenures.get(next++), use, ifUnreachable);
                if (use == Use.SCOPE) {
                    part.register(holdings.get());
                }
            }
            parts[i] = part;
        }
        return new ScopedLease(this, parts, mode, use, holdUntilCommit, call);
    }

    Map<LockKey, Holding> holdingsOfThisThread() {
        return holdings.get();
    }
}
