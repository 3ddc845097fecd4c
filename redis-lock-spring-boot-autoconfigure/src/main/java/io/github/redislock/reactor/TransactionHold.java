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
 * The locks that a reactive transaction keeps until it ends. The transaction's branches use a lock one at a time. Each
 * branch re-enters the lease of the first.
 */
@SuppressWarnings({"FutureReturnValueIgnored", "CollectionUndefinedEquality"})
final class TransactionHold implements TransactionSynchronization {
    /** A class name and not a class, because R2DBC is optional. */
    private static final String R2DBC_HOLDER = "org.springframework.r2dbc.connection.ConnectionHolder";

    private static final Duration POLL = Duration.ofMillis(2);

    private final TransactionContext transaction;

    /** The locks of the transaction around this one, if it has any. */
    private final @Nullable TransactionHold outer;

    /** For each name, a future that completes when its last use ends. Shared with the outer transaction. */
    private final Map<Object, CompletableFuture<Void>> lastUses;

    private final Map<Object, Lease> leases = new ConcurrentHashMap<>();
    private final Queue<Hold> holds = new ConcurrentLinkedQueue<>();
    private final Set<CompletableFuture<Void>> unfinishedUses = ConcurrentHashMap.newKeySet();
    /** False while another transaction runs inside this one, and once this one has ended. */
    private volatile boolean current = true;

    /** Kept in the Reactor context of a use: the names of that use and of the uses around it. */
    private record InUse(Set<Object> names) {}

    private TransactionHold(TransactionContext transaction, @Nullable TransactionHold outer) {
        this.transaction = transaction;
        this.outer = outer;
        this.lastUses = outer == null ? new HashMap<>() : outer.lastUses;
    }

    /**
     * Returns the locks of the current transaction. Returns null outside a transaction, for a lock that is not held
     * until the commit, and for a use that is nested in another use of the same name.
     */
    static @Nullable TransactionHold of(TransactionalLock lock, ContextView context) {
        if (!context.hasKey(TransactionContext.class) || !lock.holdsUntilCommit()) {
            return null;
        }
        // A nested use would wait for the outer one for ever. Taken separately, it fails after the lock's wait time.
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
            TransactionHold known = (TransactionHold) manager.getResource(TransactionHold.class);
            if (known != null && known.current) {
                return known;
            }
            TransactionHold hold = new TransactionHold(transaction, known);
            manager.unbindResourceIfPossible(TransactionHold.class);
            manager.bindResource(TransactionHold.class, hold);
            manager.registerSynchronization(hold);
            return hold;
        }
    }

    <T> Flux<T> use(TransactionalLock lock, ContextView context, Function<Lease, Flux<T>> work) {
        List<Object> names = lock.identities();
        CompletableFuture<Void> done = new CompletableFuture<>();
        CompletableFuture<Void> turn = queue(names, done);
        unfinishedUses.add(done);
        Hold hold = new Hold();
        AtomicBoolean ended = new AtomicBoolean();
        Runnable end = () -> {
            if (ended.compareAndSet(false, true)) {
                keep(names, hold);
                turn.thenRun(() -> {
                    unfinishedUses.remove(done);
                    done.complete(null);
                });
            }
        };
        Set<Object> inUse = new HashSet<>(namesInUse(context));
        Mono<Void> myTurn = inUse.isEmpty() ? Mono.fromFuture(turn, true) : withinWait(turn, lock);
        inUse.addAll(names);
        return myTurn.then(Mono.defer(() -> hold.take(lock.reentering(leasesOf(names)))))
                .doOnNext(Lease::ensureHeld)
                .flatMapMany(work)
                .doOnTerminate(end)
                .doFinally(signal -> end.run())
                .contextWrite(inner -> inner.put(InUse.class, new InUse(inUse)));
    }

    private static Set<Object> namesInUse(ContextView context) {
        return context.hasKey(InUse.class) ? context.get(InUse.class).names() : Set.of();
    }

    /** Limits the wait of a use inside another use, because it may wait for a branch that waits for it. */
    private static Mono<Void> withinWait(CompletableFuture<Void> turn, TransactionalLock lock) {
        if (turn.isDone()) {
            return Mono.empty();
        }
        return Mono.fromFuture(turn, true)
                .timeout(
                        Duration.ofNanos(lock.waitNanos()),
                        Mono.error(() -> new LockBusyException(
                                lock.name(), "The " + lock + " is busy: another branch of this transaction uses it")));
    }

    private CompletableFuture<Void> queue(List<Object> names, CompletableFuture<Void> done) {
        synchronized (lastUses) {
            return CompletableFuture.allOf(names.stream()
                    .map(name -> lastUses.put(name, done))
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

    private void keep(List<Object> names, Hold hold) {
        Lease lease = hold.lease();
        if (lease == null) {
            hold.abandon();
        } else {
            names.forEach(name -> leases.putIfAbsent(name, lease));
            holds.add(hold);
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
                // With a second connection, this object stays bound, so that the outer transaction can re-enter the
                // locks.
                if (connections.size() <= 1) {
                    TransactionSynchronizationManager manager = new TransactionSynchronizationManager(transaction);
                    manager.unbindResourceIfPossible(TransactionHold.class);
                    if (outer != null) {
                        manager.bindResource(TransactionHold.class, outer);
                    }
                }
            }
            // A use that was detached from the transaction may outlive it. It keeps the locks, but does not delay the
            // transaction's result.
            CompletableFuture<Void> idle =
                    CompletableFuture.allOf(Stream.concat(unfinishedUses.stream(), Stream.of(allEnded(connections)))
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
        List<Mono<Void>> releases = holds.stream().map(Hold::<Void>release).toList();
        return Mono.whenDelayError(releases)
                .onErrorMap(failure -> Exceptions.unwrapMultiple(failure).get(0));
    }
}
