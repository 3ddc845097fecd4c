package io.github.redislock.reactor;

import io.github.redislock.Lease;
import io.github.redislock.LockBusyException;
import io.github.redislock.internal.front.TransactionalLock;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.reactive.TransactionContext;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import org.springframework.transaction.support.ResourceHolderSupport;
import reactor.core.Exceptions;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * The locks that a reactive transaction keeps until it ends. A <em>branch</em> is one subscription that takes a lock
 * inside the transaction. Branches with the same lock name run one at a time, and re-enter the lease of the first.
 */
@SuppressWarnings({"FutureReturnValueIgnored", "CollectionUndefinedEquality"})
final class TransactionLocks implements TransactionSynchronization {
    /** A class name and not a class, because R2DBC is optional. */
    private static final String R2DBC_HOLDER = "org.springframework.r2dbc.connection.ConnectionHolder";

    private static final Duration POLL = Duration.ofMillis(2);

    private final TransactionContext transaction;

    /** The locks of the transaction around this one, if it has any. */
    private final @Nullable TransactionLocks outer;

    /** For each name, a future that completes when its last branch ends. Shared with the outer transaction. */
    private final Map<Object, CompletableFuture<Void>> lastBranches;

    private final Map<Object, Lease> leases = new ConcurrentHashMap<>();
    private final Queue<SubscriptionLock> kept = new ConcurrentLinkedQueue<>();
    private final Set<CompletableFuture<Void>> unfinishedBranches = ConcurrentHashMap.newKeySet();
    /** False while another transaction runs inside this one, and once this one has ended. */
    private volatile boolean current = true;

    /** Kept in the Reactor context of a branch: its lock names, and those of the branches around it. */
    private record InUse(Set<Object> names) {}

    private TransactionLocks(TransactionContext transaction, @Nullable TransactionLocks outer) {
        this.transaction = transaction;
        this.outer = outer;
        this.lastBranches = outer == null ? new HashMap<>() : outer.lastBranches;
    }

    /**
     * Returns the locks of the current transaction. Returns null outside a transaction, for a lock that is not held
     * until the commit, and for a branch inside another branch that has the same lock name.
     */
    static @Nullable TransactionLocks of(TransactionalLock lock, ContextView context) {
        if (!context.hasKey(TransactionContext.class) || !lock.holdsUntilCommit()) {
            return null;
        }
        // The inner branch would wait for the outer one for ever. On its own, it fails after the lock's wait time.
        if (lock.identities().stream().anyMatch(namesInUse(context)::contains)) {
            return null;
        }
        TransactionContext transaction = context.get(TransactionContext.class);
        TransactionSynchronizationManager manager = new TransactionSynchronizationManager(transaction);
        // The transaction's collections are not thread-safe, and its branches may subscribe on several threads.
        synchronized (transaction) {
            if (!manager.isSynchronizationActive() || !manager.isActualTransactionActive()) {
                return null;
            }
            TransactionLocks known = (TransactionLocks) manager.getResource(TransactionLocks.class);
            if (known != null && known.current) {
                return known;
            }
            TransactionLocks locks = new TransactionLocks(transaction, known);
            manager.unbindResourceIfPossible(TransactionLocks.class);
            manager.bindResource(TransactionLocks.class, locks);
            manager.registerSynchronization(locks);
            return locks;
        }
    }

    <T> Flux<T> runBranch(TransactionalLock lock, ContextView context, Function<Lease, Flux<T>> work) {
        List<Object> names = lock.identities();
        CompletableFuture<Void> done = new CompletableFuture<>();
        CompletableFuture<Void> earlierBranches = queue(names, done);
        unfinishedBranches.add(done);
        SubscriptionLock subscription = new SubscriptionLock();
        AtomicBoolean ended = new AtomicBoolean();
        Runnable end = () -> {
            if (ended.compareAndSet(false, true)) {
                keep(names, subscription);
                earlierBranches.thenRun(() -> {
                    unfinishedBranches.remove(done);
                    done.complete(null);
                });
            }
        };
        Set<Object> inUse = new HashSet<>(namesInUse(context));
        Mono<Void> ready = inUse.isEmpty() ? Mono.fromFuture(earlierBranches, true) : withinWait(earlierBranches, lock);
        inUse.addAll(names);
        return ready.then(Mono.defer(() -> subscription.take(lock.reentering(leasesOf(names)))))
                .doOnNext(Lease::ensureHeld)
                .flatMapMany(work)
                .doOnTerminate(end)
                .doFinally(signal -> end.run())
                .contextWrite(inner -> inner.put(InUse.class, new InUse(inUse)));
    }

    private static Set<Object> namesInUse(ContextView context) {
        return context.hasKey(InUse.class) ? context.get(InUse.class).names() : Set.of();
    }

    /** Limits the wait of a branch inside another branch, because two such branches may wait for each other. */
    private static Mono<Void> withinWait(CompletableFuture<Void> earlierBranches, TransactionalLock lock) {
        if (earlierBranches.isDone()) {
            return Mono.empty();
        }
        return Mono.fromFuture(earlierBranches, true)
                .timeout(
                        Duration.ofNanos(lock.waitNanos()),
                        Mono.error(() -> new LockBusyException(
                                lock.name(), "The " + lock + " is busy: another branch of this transaction uses it")));
    }

    private CompletableFuture<Void> queue(List<Object> names, CompletableFuture<Void> done) {
        synchronized (lastBranches) {
            return CompletableFuture.allOf(names.stream()
                    .map(name -> lastBranches.put(name, done))
                    .filter(Objects::nonNull)
                    .toArray(CompletableFuture<?>[]::new));
        }
    }

    private List<Lease> leasesOf(List<Object> names) {
        return names.stream()
                .map(this::leaseOf)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
    }

    private @Nullable Lease leaseOf(Object name) {
        return leases.getOrDefault(name, outer == null ? null : outer.leaseOf(name));
    }

    private void keep(List<Object> names, SubscriptionLock subscription) {
        Lease lease = subscription.lease();
        if (lease == null) {
            subscription.abandon();
        } else {
            names.forEach(name -> leases.putIfAbsent(name, lease));
            kept.add(subscription);
        }
    }

    @Override
    public Mono<Void> suspend() {
        return Mono.fromRunnable(() -> current = false);
    }

    @Override
    public Mono<Void> resume() {
        return Mono.fromRunnable(() -> current = true);
    }

    @Override
    public Mono<Void> beforeCommit(boolean readOnly) {
        return Mono.fromRunnable(() -> leases.values().forEach(Lease::ensureHeld));
    }

    @Override
    public Mono<Void> afterCompletion(int status) {
        return Mono.defer(() -> {
            current = false;
            List<ResourceHolderSupport> connections;
            synchronized (transaction) {
                connections = transaction.getResources().values().stream()
                        .filter(resource -> resource.getClass().getName().equals(R2DBC_HOLDER))
                        .map(ResourceHolderSupport.class::cast)
                        .toList();
                // With a second connection, this object stays bound, so the outer transaction can re-enter the locks.
                if (connections.size() <= 1) {
                    TransactionSynchronizationManager manager = new TransactionSynchronizationManager(transaction);
                    manager.unbindResourceIfPossible(TransactionLocks.class);
                    if (outer != null) {
                        manager.bindResource(TransactionLocks.class, outer);
                    }
                }
            }
            // A branch that was detached from the transaction may outlive it.
            // It keeps the locks, but does not delay the transaction's result.
            CompletableFuture<Void> idle =
                    CompletableFuture.allOf(Stream.concat(unfinishedBranches.stream(), Stream.of(allEnded(connections)))
                            .toArray(CompletableFuture<?>[]::new));
            CompletableFuture<Void> released =
                    idle.thenCompose(nothing -> release().toFuture());
            return idle.isDone() ? Mono.fromFuture(released, true) : Mono.empty();
        });
    }

    /**
     * Waits for the transactions of all the connections to end. A second connection belongs to another manager's
     * transaction around this one. Spring offers no way to register a callback on that transaction from here. So this
     * method sets a mark on each connection, and polls until the managers have cleared them.
     */
    private static CompletableFuture<?> allEnded(List<ResourceHolderSupport> connections) {
        if (connections.size() <= 1) {
            return CompletableFuture.completedFuture(null);
        }
        connections.forEach(connection -> connection.setSynchronizedWithTransaction(true));
        return Mono.delay(POLL)
                .repeat()
                .any(tick -> connections.stream().noneMatch(ResourceHolderSupport::isSynchronizedWithTransaction))
                .toFuture();
    }

    /** All releases are awaited, even if one of them reports a loss. */
    private Mono<Void> release() {
        leases.clear();
        List<Mono<Void>> releases =
                kept.stream().map(SubscriptionLock::<Void>release).toList();
        return Mono.whenDelayError(releases)
                .onErrorMap(failure -> Exceptions.unwrapMultiple(failure).get(0));
    }
}
