package io.github.redislock.reactor;

import io.github.redislock.Lease;
import io.github.redislock.LockLostException;
import io.github.redislock.RedisLock;
import io.github.redislock.internal.Checks;
import io.github.redislock.internal.front.TransactionalLock;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Holds a lock from the subscription until completion, error or cancellation. It never blocks a thread.
 *
 * <p>Each subscription takes the lock itself, and does not re-enter the lock of another. The work is built and
 * subscribed to on a thread of the template, with the subscriber's context. Completion and errors are passed on after
 * the release. If the lock is lost, the work is cancelled and the subscriber gets a {@link LockLostException}.
 *
 * <p>A {@link io.github.redislock.LockNameMapper} is applied when the publisher is built, on the thread that builds it.
 *
 * <p>Inside a reactive transaction, the lock is {@linkplain RedisLock#holdUntilCommit held until the transaction ends}.
 * Subscriptions in that transaction use the lock one at a time, and re-enter it.
 */
public final class ReactorLocks {

    private ReactorLocks() {}

    /** Runs the work under the lock, and emits its value after the release. */
    public static <T> Mono<T> mono(RedisLock lock, Function<? super Lease, ? extends Mono<? extends T>> work) {
        return ReactorLocks.<T>flux(lock, work).singleOrEmpty();
    }

    /** Runs the work under the lock, and emits its values as they come and as they are requested. */
    public static <T> Flux<T> flux(RedisLock lock, Function<? super Lease, ? extends Publisher<? extends T>> work) {
        Checks.given("The lock", lock);
        Checks.given("The work", work);
        RedisLock mapped;
        try {
            // Map the names now, because the subscription may come on a thread that has no tenant.
            mapped = lock instanceof TransactionalLock own ? own.withMappedNames() : lock;
        } catch (RuntimeException e) {
            return Flux.error(e);
        }
        return Flux.deferContextual(context -> {
            if (mapped instanceof TransactionalLock own) {
                TransactionLocks transaction = TransactionLocks.of(own, context);
                if (transaction != null) {
                    return transaction.runBranch(own, context, lease -> ReactorLocks.<T>untilLost(lease, work));
                }
            }
            SubscriptionLock subscription = new SubscriptionLock();
            return subscription
                    .take(mapped)
                    .flatMapMany(lease -> ReactorLocks.<T>untilLost(lease, work)
                            .onErrorResume(subscription::fail)
                            .concatWith(subscription.release()))
                    .doFinally(signal -> subscription.abandon());
        });
    }

    /**
     * Cancels the work when the lock is lost. That rolls back a reactive transaction inside the work, and lets an
     * endless stream report the loss.
     */
    private static <T> Flux<T> untilLost(Lease lease, Function<? super Lease, ? extends Publisher<? extends T>> work) {
        AtomicBoolean completed = new AtomicBoolean();
        return Flux.defer(() -> Flux.<T>from(work.apply(lease)))
                .doOnComplete(() -> completed.set(true))
                // The other publisher has to complete: its error would be passed on without cancelling the work.
                .takeUntilOther(Mono.create(sink -> lease.onLost(sink::success)))
                .concatWith(Mono.fromRunnable(() -> {
                    if (!completed.get()) {
                        lease.ensureHeld();
                    }
                }));
    }
}
