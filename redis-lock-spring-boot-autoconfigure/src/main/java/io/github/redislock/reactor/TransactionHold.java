package io.github.redislock.reactor;

import io.github.redislock.Lease;
import io.github.redislock.RedisLock;
import io.github.redislock.internal.TransactionalLock;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.reactive.TransactionContext;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * A lock that a reactive transaction keeps until it ends. The transaction's uses of it share the lease, one at a time, so
 * only the use whose turn it is writes {@link #attempt}.
 */
@SuppressWarnings("FutureReturnValueIgnored")
final class TransactionHold implements TransactionSynchronization {
    private final TransactionContext transaction;
    private final Object identity;
    private final AtomicReference<CompletableFuture<@Nullable Void>> lastUse =
            new AtomicReference<>(CompletableFuture.completedFuture(null));
    private volatile @Nullable Attempt attempt;

    private record Attempt(Hold hold, CompletableFuture<Lease> lease) {
        boolean succeeded() {
            return lease.isDone() && !lease.isCompletedExceptionally();
        }
    }

    private TransactionHold(TransactionContext transaction, Object identity) {
        this.transaction = transaction;
        this.identity = identity;
    }

    /** Null outside a transaction, for a lock that does not wait for one, and for a use nested in another of this lock. */
    static @Nullable TransactionHold of(RedisLock lock, ContextView context) {
        if (!context.hasKey(TransactionContext.class)
                || !(lock instanceof TransactionalLock transactional)
                || !transactional.holdsUntilCommit()) {
            return null;
        }
        TransactionContext transaction = context.get(TransactionContext.class);
        TransactionSynchronizationManager manager = new TransactionSynchronizationManager(transaction);
        // The transaction's collections are not thread-safe, and its branches may subscribe on several threads.
        synchronized (transaction) {
            if (!manager.isSynchronizationActive() || !manager.isActualTransactionActive()) {
                return null;
            }
            Object identity = transactional.identity();
            if (manager.getResource(identity) instanceof TransactionHold known) {
                // A nested use would wait for its turn for ever. On its own it ends with the lock's wait.
                return context.hasKey(known) ? null : known;
            }
            TransactionHold hold = new TransactionHold(transaction, identity);
            manager.bindResource(identity, hold);
            manager.registerSynchronization(hold);
            return hold;
        }
    }

    <T> Flux<T> use(RedisLock lock, Function<Lease, Flux<T>> work) {
        CompletableFuture<@Nullable Void> done = new CompletableFuture<>();
        CompletableFuture<@Nullable Void> turn = lastUse.getAndSet(done);
        Runnable passOn = () -> turn.thenRun(() -> done.complete(null));
        return Mono.fromFuture(turn, true)
                .then(Mono.defer(() -> lease(lock)))
                .flatMapMany(work)
                .doOnTerminate(passOn)
                .doFinally(signal -> passOn.run())
                .contextWrite(context -> context.put(this, this));
    }

    private Mono<Lease> lease(RedisLock lock) {
        Attempt current = attempt;
        if (current == null || current.lease().isCompletedExceptionally()) {
            Hold hold = new Hold();
            current = new Attempt(hold, hold.take(lock).toFuture());
            attempt = current;
        }
        return Mono.fromFuture(current.lease(), true).doOnNext(Lease::ensureHeld);
    }

    @Override
    public Mono<Void> beforeCommit(boolean readOnly) {
        return Mono.fromRunnable(() -> {
            Attempt current = attempt;
            if (current != null && current.succeeded()) {
                current.lease().join().ensureHeld();
            }
        });
    }

    @Override
    public Mono<Void> afterCompletion(int status) {
        return Mono.defer(() -> {
            synchronized (transaction) {
                new TransactionSynchronizationManager(transaction).unbindResourceIfPossible(identity);
            }
            // A use that was detached from the transaction may outlive it. It keeps the lock, and holds up nobody's
            // result.
            CompletableFuture<@Nullable Void> last = Objects.requireNonNull(lastUse.get());
            CompletableFuture<@Nullable Void> released =
                    last.thenCompose(nothing -> release().toFuture());
            return last.isDone() ? Mono.fromFuture(released, true) : Mono.empty();
        });
    }

    private Mono<Void> release() {
        Attempt current = attempt;
        if (current == null) {
            return Mono.empty();
        }
        current.lease().cancel(false);
        current.hold().abandon();
        return current.succeeded() ? current.hold().release() : Mono.empty();
    }
}
