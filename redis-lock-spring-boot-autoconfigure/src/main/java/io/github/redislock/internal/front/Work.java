package io.github.redislock.internal.front;

import io.github.redislock.Lease;
import io.github.redislock.LockCallback;
import io.github.redislock.LockLostException;
import io.github.redislock.internal.Text;
import io.github.redislock.internal.scope.ScopedLease;
import io.github.redislock.internal.scope.ThreadLeases;
import io.github.redislock.internal.time.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ReactiveAdapterRegistry;

/** Runs users' callbacks under a lease, and ends the lease however they end. */
final class Work {
    private static final ClassValue<Boolean> IS_PUBLISHER = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return !CompletionStage.class.isAssignableFrom(type)
                    && (Flow.Publisher.class.isAssignableFrom(type)
                            || ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) != null);
        }
    };

    private Work() {}

    static <T extends @Nullable Object, E extends Throwable> T execute(
            ScopedLease lease, boolean interruptOnLoss, LockCallback<T, E> callback) throws E {
        T result = inScope(lease, interruptOnLoss, held -> finished(held, callback.call(held)));
        lease.close();
        return result;
    }

    static <T extends @Nullable Object, E extends Throwable> CompletableFuture<T> executeStage(
            ScopedLease lease, boolean interruptOnLoss, LockCallback<? extends CompletionStage<T>, E> callback)
            throws E {
        CompletionStage<T> stage = inScope(lease, interruptOnLoss, held -> requireStage(callback.call(held)));
        CompletableFuture<T> result = new CompletableFuture<>();
        if (isDone(stage)) {
            // This thread may block, so it waits for the release itself and saves a change of threads.
            closeAfter(
                    stage, workDone -> CompletableFuture.runAsync(() -> lease.close(workDone), Runnable::run), result);
        } else {
            lease.detach();
            closeAfter(stage, lease::closeAsync, result);
        }
        return result;
    }

    static <T extends @Nullable Object> void executeAsync(
            ScopedLease lease,
            Function<? super Lease, ? extends CompletionStage<T>> callback,
            CompletableFuture<T> result) {
        CompletionStage<T> stage;
        ThreadLeases.addHandle(lease);
        try {
            lease.ensureHeld();
            stage = requireStage(callback.apply(lease));
        } catch (Throwable e) {
            stage = CompletableFuture.failedFuture(e);
        }
        ThreadLeases.removeHandle(lease);
        closeAfter(stage, lease::closeAsync, result);
    }

    /** Closes a lease whose work threw. The work's exception stays the main one. */
    static void closeAfter(Throwable failure, ScopedLease lease) {
        try {
            lease.close(false);
        } catch (LockLostException loss) {
            failure.addSuppressed(loss);
        }
    }

    private static <T extends @Nullable Object> void closeAfter(
            CompletionStage<T> stage, Function<Boolean, CompletableFuture<Void>> close, CompletableFuture<T> result) {
        Futures.when(
                stage,
                (value, failure) -> Futures.when(close.apply(failure == null), (closed, loss) -> {
                    if (failure != null && loss != null) {
                        failure.addSuppressed(loss);
                    }
                    Futures.complete(result, value, failure != null ? failure : loss);
                }));
    }

    /** Calls back with the scope open. If that throws, the lease is closed. */
    private static <T extends @Nullable Object, E extends Throwable> T inScope(
            ScopedLease lease, boolean interruptOnLoss, LockCallback<T, E> callback) throws E {
        ThreadLeases.openScope(lease);
        try (Interrupter interrupter = interruptOnLoss ? new Interrupter(lease) : null) {
            lease.ensureHeld();
            return callback.call(lease);
        } catch (Throwable e) {
            closeAfter(e, lease);
            throw e;
        } finally {
            ThreadLeases.closeScope(lease);
        }
    }

    private static <T extends @Nullable Object> T finished(Lease lease, T result) {
        boolean pending = result instanceof CompletionStage<?> stage
                ? !isDone(stage)
                : result instanceof Future<?> future && !future.isDone();
        if (pending || (result != null && IS_PUBLISHER.get(result.getClass()))) {
            throw new IllegalStateException(
                    "The callback under lock " + Text.quote(lease.name()) + " returned "
                            + (pending ? "an unfinished future" : "a publisher")
                            + ", whose work would run after the release. Use executeAsync for a future, and io.github.redislock.reactor or @RedisLocked for a Mono or Flux.");
        }
        return result;
    }

    /** A minimal stage is a {@code Future} too, but one whose {@code isDone} throws. */
    private static boolean isDone(CompletionStage<?> stage) {
        return stage.toCompletableFuture().isDone();
    }

    private static <T> T requireStage(@Nullable T stage) {
        if (stage == null) {
            throw new IllegalStateException("An async callback under a lock returned null, and not a CompletionStage");
        }
        return stage;
    }

    /** Interrupts its thread on a loss. Closing it ends that, and clears an interrupt that it has delivered. */
    private static final class Interrupter implements AutoCloseable {
        private final Thread thread = Thread.currentThread();
        private boolean closed;
        private boolean delivered;

        Interrupter(Lease lease) {
            lease.onLost(this::interrupt);
        }

        private synchronized void interrupt() {
            if (!closed && !thread.isInterrupted()) {
                delivered = true;
                thread.interrupt();
            }
        }

        @Override
        public synchronized void close() {
            closed = true;
            if (delivered) {
                Thread.interrupted();
            }
        }
    }
}
