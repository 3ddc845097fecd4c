package io.github.redislock.internal.front;

import io.github.redislock.internal.time.Futures;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Threads for users' code, started as they are needed. A fork-join pool, as it adds a thread while one waits on a future,
 * so that callbacks which wait for each other cannot use it up.
 */
final class Callbacks implements Executor {
    private static final int THREADS = 64;

    private final ForkJoinPool pool;

    Callbacks(String name) {
        AtomicInteger count = new AtomicInteger();
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        pool = new ForkJoinPool(
                THREADS,
                owner -> {
                    ForkJoinWorkerThread thread = new ForkJoinWorkerThread(owner) {};
                    thread.setName("redis-lock-" + name + "-" + count.incrementAndGet());
                    thread.setContextClassLoader(loader);
                    return thread;
                },
                null,
                true);
    }

    @Override
    public void execute(Runnable task) {
        try {
            pool.execute(task);
        } catch (RejectedExecutionException closed) {
            // After shutdown only callers' own threads get here, and their futures must still complete.
            task.run();
        }
    }

    void close() {
        pool.shutdown();
        Futures.uninterruptibly(() -> pool.awaitTermination(1, TimeUnit.SECONDS));
    }
}
