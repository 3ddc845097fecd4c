package io.github.redislock.internal.scope;

import io.github.redislock.LockLostAfterWorkException;
import io.github.redislock.LockLostException;
import io.github.redislock.internal.lease.KeyLease;
import io.github.redislock.internal.store.LockKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Counts who needs a key lease: open scopes, open handles, and transactions that have pinned it. The last to leave
 * releases it. While a scope or a transaction has it, it is in that thread's map, so that the thread can re-enter it.
 */
public final class CountedLease implements Runnable {
    private static final CompletableFuture<Boolean> KEPT = CompletableFuture.completedFuture(true);

    final KeyLease keyLease;
    private int scopes;
    private int handles;
    private int pins;
    private @Nullable Map<LockKey, CountedLease> table;

    /** The scoped leases that use this lease and have loss callbacks. */
    private @Nullable List<ScopedLease> listeners;

    CountedLease(KeyLease keyLease, LeaseOwner owner, @Nullable Runnable ifUnreachable) {
        this.keyLease = keyLease;
        count(owner, 1);
        keyLease.usedBy(this, ifUnreachable);
    }

    /** The exception that reports this lease's loss, or null if it has not been lost. */
    public @Nullable LockLostException loss(boolean workCompleted) {
        String reason = keyLease.loss();
        if (reason == null) {
            return null;
        }
        String name = keyLease.key().name();
        String message = "Lock " + keyLease.key() + " was lost: " + reason;
        return workCompleted
                ? new LockLostAfterWorkException(name, message + ". The work had finished, so do not retry it.")
                : new LockLostException(name, message, false);
    }

    public CompletableFuture<Boolean> unpin() {
        return leave(() -> pins--, false);
    }

    /** Called when the key lease is lost. */
    @Override
    public void run() {
        List<ScopedLease> toTell;
        synchronized (this) {
            toTell = listeners == null ? List.of() : List.copyOf(listeners);
        }
        toTell.forEach(ScopedLease::reportLoss);
    }

    synchronized void register(Map<LockKey, CountedLease> threadsTable) {
        if (table == null) {
            table = threadsTable;
            threadsTable.put(keyLease.key(), this);
        }
    }

    /**
     * Re-enters this lease, if that is allowed. Inside a scope, only another scope may. Otherwise any owner may, but
     * only while nothing but transactions keeps the lease.
     */
    synchronized boolean enter(LeaseOwner owner) {
        boolean allowed = scopes > 0 ? owner == LeaseOwner.SCOPE : handles == 0 && pins > 0;
        if (allowed) {
            count(owner, 1);
        }
        return allowed;
    }

    /** Re-enters this lease for an owner that already has it. That owner must run one piece of work at a time. */
    synchronized boolean share(LeaseOwner owner) {
        boolean kept = scopes + handles + pins > 0;
        if (kept) {
            count(owner, 1);
        }
        return kept;
    }

    synchronized boolean isInScope() {
        return scopes > 0;
    }

    synchronized void pin(Map<LockKey, CountedLease> threadsTable) {
        pins++;
        register(threadsTable);
    }

    synchronized void scopeBecomesStage() {
        handles++;
        scopes--;
        unregisterIfUnowned();
    }

    CompletableFuture<Boolean> leave(LeaseOwner owner, boolean mayBlock) {
        return leave(() -> count(owner, -1), mayBlock);
    }

    synchronized void listen(ScopedLease lease) {
        if (listeners == null) {
            listeners = new ArrayList<>(1);
        }
        listeners.add(lease);
    }

    synchronized void forget(ScopedLease lease) {
        if (listeners != null) {
            listeners.remove(lease);
        }
    }

    private CompletableFuture<Boolean> leave(Runnable uncount, boolean mayBlock) {
        synchronized (this) {
            uncount.run();
            unregisterIfUnowned();
            if (scopes + handles + pins > 0) {
                return KEPT;
            }
        }
        return keyLease.release(true, mayBlock);
    }

    private void count(LeaseOwner owner, int change) {
        if (owner == LeaseOwner.SCOPE) {
            scopes += change;
        } else {
            handles += change;
        }
    }

    private void unregisterIfUnowned() {
        if (table != null && scopes + pins == 0) {
            table.remove(keyLease.key(), this);
            table = null;
        }
    }
}
