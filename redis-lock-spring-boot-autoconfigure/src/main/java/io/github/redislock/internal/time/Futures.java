package io.github.redislock.internal.time;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Listening to futures and waiting for them. */
public final class Futures {
    private static final Log log = LogFactory.getLog(Futures.class);

    private Futures() {}

    /** As {@code whenComplete}, but the failure is unwrapped, and a fault in the listener is not swallowed. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public static <T extends @Nullable Object> void when(CompletionStage<T> future, Listener<T> listener) {
        future.handle((value, failure) -> {
            try {
                boolean wrapped = failure instanceof CompletionException && failure.getCause() != null;
                listener.completed(value, wrapped ? failure.getCause() : failure);
            } catch (RuntimeException | Error e) {
                log.error("A step of the lock engine failed", e);
            }
            return null;
        });
    }

    /** Completes {@code to} as {@code from} completes. */
    public static <T extends @Nullable Object> void relay(CompletionStage<T> from, CompletableFuture<T> to) {
        when(from, (value, failure) -> complete(to, value, failure));
    }

    public static <T extends @Nullable Object> void complete(
            CompletableFuture<T> future, @Nullable T value, @Nullable Throwable failure) {
        if (failure == null) {
            future.complete(value);
        } else {
            future.completeExceptionally(failure);
        }
    }

    public static CompletableFuture<Void> all(List<? extends CompletableFuture<?>> futures) {
        return CompletableFuture.allOf(futures.toArray(new CompletableFuture<?>[0]));
    }

    /**
     * Parks until the future is done, the time is up or, if allowed, the thread is interrupted. The interrupt flag
     * stays set. Returns whether the future is done.
     *
     * <p>{@code CompletableFuture.get} is not suitable. On a fork-join worker it runs other tasks while it waits, and
     * those tasks would run inside this thread's locks.
     */
    public static boolean await(CompletableFuture<?> future, long nanos, boolean interruptible) {
        if (future.isDone()) {
            return true;
        }
        Thread thread = Thread.currentThread();
        when(future, (value, failure) -> LockSupport.unpark(thread));
        long start = System.nanoTime();
        boolean interrupted = false;
        for (long left = nanos; left > 0 && !future.isDone(); left = nanos - (System.nanoTime() - start)) {
            interrupted |= Thread.interrupted();
            if (interrupted && interruptible) {
                break;
            }
            if (nanos >= Clock.FOREVER) {
                LockSupport.park(future);
            } else {
                LockSupport.parkNanos(future, left);
            }
        }
        if (interrupted) {
            thread.interrupt();
        }
        return future.isDone();
    }

    /**
     * Whether this thread may wait inside a Redis client. An interrupt would fail the command, and a client that blocks
     * a fork-join worker runs other tasks on it meanwhile.
     */
    public static boolean mayBlockInClient() {
        Thread thread = Thread.currentThread();
        return !thread.isInterrupted() && !(thread instanceof ForkJoinWorkerThread);
    }

    /** Runs a bounded wait of shutdown even on an interrupted thread, and leaves the flag as it was. */
    public static void uninterruptibly(Wait wait) {
        boolean interrupted = Thread.interrupted();
        try {
            wait.run();
        } catch (InterruptedException e) {
            interrupted = true;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    @FunctionalInterface
    public interface Listener<T extends @Nullable Object> {
        void completed(@Nullable T value, @Nullable Throwable failure);
    }

    @FunctionalInterface
    public interface Wait {
        void run() throws InterruptedException;
    }
}
