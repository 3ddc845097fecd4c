package io.github.redislock.internal.transaction;

import io.github.redislock.LockLostException;
import io.github.redislock.internal.scope.Holding;
import io.github.redislock.internal.scope.ScopedLease;
import io.github.redislock.internal.scope.Transaction;
import io.github.redislock.internal.time.Futures;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The locks of one Spring transaction. Bound to the thread while the transaction is the current one. */
public final class SpringTransaction implements Transaction, TransactionSynchronization {
    private final Object resourceKey;
    private final long commandTimeout;
    private final Set<ScopedLease> watched = new HashSet<>();
    private final Set<Holding> pinned = new HashSet<>();
    private boolean endDeferred;

    private SpringTransaction(Object resourceKey, long commandTimeout) {
        this.resourceKey = resourceKey;
        this.commandTimeout = commandTimeout;
    }

    /** Finds the calling thread's transaction, for one template. */
    public static Supplier<@Nullable Transaction> finder(long commandTimeout) {
        Object resourceKey = new Object();
        return () -> {
            if (!TransactionSynchronizationManager.isSynchronizationActive()
                    || !TransactionSynchronizationManager.isActualTransactionActive()) {
                return null;
            }
            if (TransactionSynchronizationManager.getResource(resourceKey) instanceof SpringTransaction bound) {
                return bound;
            }
            SpringTransaction transaction = new SpringTransaction(resourceKey, commandTimeout);
            TransactionSynchronizationManager.registerSynchronization(transaction);
            transaction.resume();
            return transaction;
        };
    }

    @Override
    public void watch(ScopedLease lease) {
        watched.add(lease);
    }

    @Override
    public void unwatch(ScopedLease lease) {
        watched.remove(lease);
    }

    @Override
    public boolean pin(Holding holding) {
        return pinned.add(holding);
    }

    @Override
    public void suspend() {
        if (TransactionSynchronizationManager.getResource(resourceKey) == this) {
            TransactionSynchronizationManager.unbindResource(resourceKey);
        }
    }

    @Override
    public void resume() {
        if (!endDeferred) {
            TransactionSynchronizationManager.bindResource(resourceKey, this);
        }
    }

    @Override
    public void beforeCommit(boolean readOnly) {
        watched.forEach(ScopedLease::ensureNotLost);
        ensureNoneLost(false);
    }

    /**
     * Synchronizations of equal order run as they were registered. One that is registered now comes after every
     * after-commit listener, so those still find the locks held, and an exception from it cuts none of them off.
     */
    @Override
    public void beforeCompletion() {
        suspend();
        endDeferred = true;
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                ensureNoneLost(true);
            }

            @Override
            public void afterCompletion(int status) {
                release();
            }
        });
    }

    /** For locks that were first taken after the commit had begun. */
    @Override
    public void afterCompletion(int status) {
        if (!endDeferred) {
            suspend();
            release();
        }
    }

    private void ensureNoneLost(boolean committed) {
        for (Holding holding : pinned) {
            LockLostException loss = holding.loss(committed);
            if (loss != null) {
                throw loss;
            }
        }
    }

    private void release() {
        Futures.await(Futures.all(pinned.stream().map(Holding::unpin).toList()), commandTimeout, false);
        pinned.clear();
    }
}
