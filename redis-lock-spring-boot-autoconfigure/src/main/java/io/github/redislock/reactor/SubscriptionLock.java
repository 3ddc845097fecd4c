package io.github.redislock.reactor;

import io.github.redislock.Lease;
import io.github.redislock.RedisLock;
import io.github.redislock.internal.MinimumHold;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** One subscription's call of {@link RedisLock#executeAsync}. Reactor's signals complete the callback's stage. */
final class SubscriptionLock {
    private final CompletableFuture<@Nullable Void> work = new CompletableFuture<>();
    private final CompletableFuture<@Nullable Void> released = new CompletableFuture<>();
    private final CompletableFuture<@Nullable Void> cancelled = new CompletableFuture<>();
    private volatile @Nullable Lease taken;

    /**
     * Emits the lease from inside the callback, so that a cancellation cannot release the lock while synchronous work
     * runs.
     */
    @SuppressWarnings("FutureReturnValueIgnored")
    Mono<Lease> take(RedisLock lock) {
        return Mono.create(sink -> {
            CompletableFuture<@Nullable Void> call = lock.executeAsync(lease -> {
                taken = lease;
                if (lease instanceof MinimumHold minimum) {
                    // After a cancellation no work will run, so holdAtLeast need not keep others out.
                    cancelled.thenRun(() -> minimum.endMinimumIn(Duration.ZERO));
                }
                sink.success(lease);
                return work;
            });
            sink.onCancel(() -> {
                cancelled.complete(null);
                call.cancel(false);
            });
            call.whenComplete((nothing, failure) -> {
                if (failure == null) {
                    released.complete(null);
                } else if (taken != null) {
                    released.completeExceptionally(failure);
                } else if (!call.isCancelled()) {
                    Throwable cause = failure instanceof CompletionException ? failure.getCause() : null;
                    sink.error(cause == null ? failure : cause);
                }
            });
        });
    }

    /** Null until the lock has been taken. */
    @Nullable
    Lease lease() {
        return taken;
    }

    /** Completes when the lock is released. Fails if the lock was lost. */
    <T> Mono<T> release() {
        return end(() -> work.complete(null));
    }

    /** Emits the failure when the lock is released. A loss is added to it as a suppressed exception. */
    <T> Mono<T> fail(Throwable failure) {
        return end(() -> work.completeExceptionally(failure));
    }

    /** Releases the lock without waiting. Does nothing if the work has already ended. */
    void abandon() {
        work.complete(null);
    }

    private <T> Mono<T> end(Runnable endWork) {
        return Mono.defer(() -> {
            endWork.run();
            return Mono.fromFuture(released, true).then(Mono.empty());
        });
    }
}
