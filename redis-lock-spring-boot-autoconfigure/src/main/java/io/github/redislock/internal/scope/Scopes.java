package io.github.redislock.internal.scope;

import io.github.redislock.internal.lease.KeyLease;
import io.github.redislock.internal.monitor.LockObserver;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.Mode;
import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Knows which of one template's leases each thread may re-enter, and creates the leases that callers get. */
public final class Scopes {

    final Clock clock;
    final long commandTimeout;
    private final Supplier<List<? extends Transaction>> transactions;

    /** Leases that have a loss callback. They count as in use, even if nothing else refers to them. */
    final Set<ScopedLease> listenedTo = ConcurrentHashMap.newKeySet();

    final Executor callbacks;
    final Executor lossCallbacks;

    /** What a thread may re-enter. The map is concurrent, because a lease can be closed from any thread. */
    private final ThreadLocal<Map<LockKey, CountedLease>> reenterable = ThreadLocal.withInitial(ConcurrentHashMap::new);

    public Scopes(
            Clock clock,
            long commandTimeout,
            Supplier<List<? extends Transaction>> transactions,
            Executor callbacks,
            Executor lossCallbacks) {
        this.clock = clock;
        this.commandTimeout = commandTimeout;
        this.transactions = transactions;
        this.callbacks = callbacks;
        this.lossCallbacks = lossCallbacks;
    }

    /** The transactions around the caller, outermost first. */
    public List<? extends Transaction> transactions() {
        return transactions.get();
    }

    /** The first of the keys whose read lock this thread has, so that a write lock would wait for itself. */
    public @Nullable LockKey beingRead(List<LockKey> keys) {
        Map<LockKey, CountedLease> mine = reenterable.get();
        for (int i = 0; i < keys.size() && !mine.isEmpty(); i++) {
            if (isLiveRead(mine.get(keys.get(i)))) {
                return keys.get(i);
            }
        }
        return null;
    }

    public static IllegalStateException upgradeRefused(LockKey key) {
        return new IllegalStateException("The caller has the read lock " + key + " and asks for its write lock, which"
                + " would wait for itself. Take the write lock first; a read lock inside it is allowed.");
    }

    /** Re-enters each key that this thread may re-enter, with no I/O. The result has null for each other key. */
    public @Nullable CountedLease[] reenter(List<LockKey> keys, Mode mode, LeaseOwner owner) {
        @Nullable CountedLease[] parts = new CountedLease[keys.size()];
        Map<LockKey, CountedLease> mine = reenterable.get();
        for (int i = 0; i < parts.length && !mine.isEmpty(); i++) {
            CountedLease counted = mine.get(keys.get(i));
            if (counted == null) {
                continue;
            }
            if (counted.keyLease.loss() != null) {
                ThreadLeases.forgetViewsOf(counted);
            }
            if (covers(counted, mode) && counted.enter(owner)) {
                parts[i] = counted;
            }
        }
        return parts;
    }

    /** Like {@link #reenter}, for an owner that is not a thread and has these open leases. */
    public static @Nullable CountedLease[] share(
            List<LockKey> keys, Mode mode, LeaseOwner owner, Collection<ScopedLease> leases) {
        @Nullable CountedLease[] parts = new CountedLease[keys.size()];
        if (leases.isEmpty()) {
            return parts;
        }
        Map<LockKey, CountedLease> owned = new HashMap<>();
        leases.forEach(lease -> lease.collect(keys, owned));
        for (LockKey key : keys) {
            if (mode.isExclusive() && isLiveRead(owned.get(key))) {
                throw upgradeRefused(key);
            }
        }
        for (int i = 0; i < parts.length; i++) {
            CountedLease counted = owned.get(keys.get(i));
            if (counted != null && covers(counted, mode) && counted.share(owner)) {
                parts[i] = counted;
            }
        }
        return parts;
    }

    private static boolean isLiveRead(@Nullable CountedLease counted) {
        return counted != null && counted.keyLease.mode().isRead() && counted.keyLease.loss() == null;
    }

    private static boolean covers(CountedLease counted, Mode wanted) {
        Mode held = counted.keyLease.mode();
        return held.isSemaphore() == wanted.isSemaphore()
                && held.weight() >= wanted.weight()
                && !(held.isRead() && wanted.isExclusive());
    }

    /** The lease of this thread's innermost scope on the key. */
    public @Nullable ScopedLease current(LockKey key) {
        CountedLease counted = reenterable.get().get(key);
        return counted == null ? null : ThreadLeases.innermostWith(counted);
    }

    /** Whether a scope or a transaction of this thread has a lock. */
    public boolean holdsAny() {
        return !reenterable.get().isEmpty();
    }

    /** Undoes {@link #reenter} when the other keys could not be taken. */
    public void retreat(@Nullable CountedLease[] parts, LeaseOwner owner) {
        for (CountedLease part : parts) {
            if (part != null) {
                Futures.when(part.leave(owner, false), (held, failure) -> {});
            }
        }
    }

    /**
     * Makes the lease from the parts that were re-entered and, in the gaps between them, the new key leases in order.
     */
    public ScopedLease lease(
            @Nullable CountedLease[] reentered,
            List<KeyLease> keyLeases,
            Mode mode,
            LeaseOwner owner,
            boolean holdUntilCommit,
            @Nullable Map<String, String> mappedNames,
            LockObserver.@Nullable Call call) {
        CountedLease[] parts = new CountedLease[reentered.length];
        for (int i = 0, next = 0; i < parts.length; i++) {
            CountedLease part = reentered[i];
            if (part == null) {
                Runnable ifUnreachable =
                        call == null || next > 0 ? null : () -> lossCallbacks.execute(() -> call.ended(true));
                part = new CountedLease(keyLeases.get(next++), owner, ifUnreachable);
                if (owner == LeaseOwner.SCOPE) {
                    part.register(reenterable.get());
                }
            }
            parts[i] = part;
        }
        return new ScopedLease(this, parts, mode, owner, holdUntilCommit, mappedNames, call);
    }

    Map<LockKey, CountedLease> leasesOfThisThread() {
        return reenterable.get();
    }
}
