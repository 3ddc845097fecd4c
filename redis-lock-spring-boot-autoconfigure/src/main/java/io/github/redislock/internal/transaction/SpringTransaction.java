package io.github.redislock.internal.transaction;

import io.github.redislock.LockLostException;
import io.github.redislock.internal.scope.CountedLease;
import io.github.redislock.internal.scope.ScopedLease;
import io.github.redislock.internal.scope.Transaction;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.time.Futures;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.ResourceHolderSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * The locks of one Spring transaction.
 *
 * <p>Spring shows only the innermost transaction of a thread, even while that of another manager is still open around
 * it. So each thread keeps a list of its own. A transaction is added when it begins. If its manager has no
 * {@code RedisLockTransactionListener}, it is added when it first uses a lock.
 */
public final class SpringTransaction implements Transaction, TransactionSynchronization {
    /** Outermost first. */
    private static final ThreadLocal<List<SpringTransaction>> OPEN = ThreadLocal.withInitial(ArrayList::new);

    private enum State {
        /** The innermost transaction. */
        CURRENT,
        /** Another transaction has begun inside it. It stays in use while its resources stay bound. */
        BEHIND_ANOTHER,
        /** Its commit or rollback has begun. */
        ENDING
    }

    private final @Nullable String name = TransactionSynchronizationManager.getCurrentTransactionName();
    private final boolean readOnly = TransactionSynchronizationManager.isCurrentTransactionReadOnly();
    private final List<Object> resources = new ArrayList<>(2);
    private final Set<ScopedLease> watched = new HashSet<>();
    private final Set<CountedLease> pinned = new HashSet<>();
    private final List<Runnable> endActions = new ArrayList<>();
    private State state = State.CURRENT;
    private long releaseTimeout;
    private @Nullable TransactionExecution execution;
    private @Nullable TransactionGuard guard;

    private SpringTransaction(List<SpringTransaction> outer) {
        for (Object resource :
                TransactionSynchronizationManager.getResourceMap().values()) {
            if (resource instanceof ResourceHolderSupport holder
                    && (holder.isSynchronizedWithTransaction() || DataAccess.holdsConnection(holder))
                    && outer.stream().noneMatch(other -> other.resources.contains(holder))) {
                resources.add(holder);
            }
        }
    }

    /** The transactions that the calling thread's writes can go to, outermost first. */
    public static List<SpringTransaction> aroundCaller() {
        if (current() == null && OPEN.get().isEmpty()) {
            return List.of();
        }
        return OPEN.get().stream().filter(SpringTransaction::isInUse).toList();
    }

    /**
     * Records a transaction that has just begun. Returns null for a savepoint, or if the manager has no
     * synchronization.
     */
    public static @Nullable SpringTransaction begun(TransactionExecution execution) {
        SpringTransaction transaction =
                execution instanceof DefaultTransactionStatus status && status.isNewSynchronization()
                        ? current()
                        : null;
        if (transaction != null) {
            transaction.execution = execution;
        }
        return transaction;
    }

    /** The last check before the commit. By now, before-commit listeners have taken their locks too. */
    public static void committing(TransactionExecution execution) {
        for (SpringTransaction transaction : List.copyOf(OPEN.get())) {
            if (transaction.execution == execution) {
                transaction.beforeCommit(transaction.readOnly);
                if (transaction.guard != null) {
                    transaction.guard.beforeCommit();
                }
            }
        }
    }

    private static @Nullable SpringTransaction current() {
        if (!TransactionSynchronizationManager.isSynchronizationActive()
                || !TransactionSynchronizationManager.isActualTransactionActive()) {
            return null;
        }
        List<SpringTransaction> open = OPEN.get();
        if (!open.isEmpty() && open.get(open.size() - 1).state == State.CURRENT) {
            return open.get(open.size() - 1);
        }
        SpringTransaction transaction = new SpringTransaction(open);
        TransactionSynchronizationManager.registerSynchronization(transaction);
        open.add(transaction);
        return transaction;
    }

    /** The guards of all this thread's transactions, suspended ones included. */
    public static Stream<TransactionGuard> openGuards() {
        return OPEN.get().stream().map(transaction -> transaction.guard).filter(Objects::nonNull);
    }

    public @Nullable String name() {
        return name;
    }

    public void guardWith(TransactionGuard guard) {
        this.guard = guard;
    }

    /** {@code REQUIRES_NEW} unbinds the resources of its own manager's transaction, and of no other. */
    private boolean isInUse() {
        return state == State.CURRENT
                || (state == State.BEHIND_ANOTHER
                        && resources.stream()
                                .anyMatch(TransactionSynchronizationManager.getResourceMap()::containsValue));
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
    public boolean pin(CountedLease counted, long releaseTimeout) {
        this.releaseTimeout = Math.max(this.releaseTimeout, releaseTimeout);
        return pinned.add(counted);
    }

    @Override
    public void atEnd(Runnable action) {
        endActions.add(action);
    }

    @Override
    public void guard(List<LockKey> keys) {
        if (guard != null) {
            guard.cover(keys);
        } else if (execution == null && !readOnly && !resources.isEmpty()) {
            GuardGap.UNKNOWN_MANAGER.warn(keys.get(0));
        }
    }

    @Override
    public boolean writesUnguarded() {
        return !readOnly && guard == null;
    }

    @Override
    public List<Object> resources() {
        return resources;
    }

    @Override
    public void suspend() {
        if (state == State.CURRENT) {
            state = State.BEHIND_ANOTHER;
        }
    }

    @Override
    public void resume() {
        if (state == State.BEHIND_ANOTHER) {
            state = State.CURRENT;
        }
    }

    @Override
    public void beforeCommit(boolean readOnly) {
        watched.forEach(ScopedLease::ensureNotLost);
        ensureNoneLost(false);
        DataAccess.beforeCommit(resources);
    }

    /**
     * Registers the release. Synchronizations of equal order run in the order of their registration, so this one runs
     * after every after-commit listener. Those listeners still have the locks, and an exception from this one cannot
     * prevent them from running.
     */
    @Override
    public void beforeCompletion() {
        state = State.ENDING;
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                ensureNoneLost(true);
            }

            @Override
            public void afterCompletion(int status) {
                end();
            }
        });
    }

    @Override
    public void afterCompletion(int status) {
        if (guard != null && status == STATUS_COMMITTED) {
            guard.committed();
        }
        // This transaction first used a lock after beforeCompletion, so no release is registered.
        if (state != State.ENDING) {
            end();
        }
    }

    private void ensureNoneLost(boolean committed) {
        for (CountedLease counted : pinned) {
            LockLostException loss = counted.loss(committed);
            if (loss != null) {
                throw loss;
            }
        }
    }

    private void end() {
        OPEN.get().remove(this);
        if (!pinned.isEmpty()) {
            Futures.await(Futures.all(pinned.stream().map(CountedLease::unpin).toList()), releaseTimeout, false);
        }
        endActions.forEach(Runnable::run);
    }
}
