package io.github.redislock.internal.front;

import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Threads for users' code, started as they are needed.
 *
 * <p>A pool takes a burst without a thread for each task. But users' code may block, even on a lock whose holder's
 * callback stands behind it, so while the whole pool is at work, what waits gets further threads.
 */
final class Callbacks implements Executor {
    private static final int POOL_SIZE = 64;
    private static final long PATIENCE = TimeUnit.MILLISECONDS.toNanos(20);

    private final String name;
    private final Clock clock;
    private final ClassLoader loader = Thread.currentThread().getContextClassLoader();
    private final AtomicInteger threads = new AtomicInteger();
    private final ForkJoinPool pool =
            new ForkJoinPool(POOL_SIZE, owner -> named(new ForkJoinWorkerThread(owner) {}), null, true);
    private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();
    private final AtomicInteger unfinished = new AtomicInteger();
    private final AtomicInteger running = new AtomicInteger();
    private final AtomicBoolean watching = new AtomicBoolean();

    Callbacks(String name, Clock clock) {
        this.name = name;
        this.clock = clock;
    }

    @Override
    public void execute(Runnable task) {
        unfinished.incrementAndGet();
        waiting.add(task);
        try {
            pool.execute(this::runNext);
            watch();
        } catch (RejectedExecutionException closed) {
            // After shutdown only callers' own threads get here, and their futures must still complete.
            runNext();
        }
    }

    void close() {
        pool.shutdown();
        Futures.uninterruptibly(() -> pool.awaitTermination(1, TimeUnit.SECONDS));
    }

    private void runNext() {
        Runnable task = waiting.poll();
        if (task != null) {
            running.incrementAndGet();
            try {
                task.run();
            } finally {
                running.decrementAndGet();
                unfinished.decrementAndGet();
            }
        }
    }

    private void watch() {
        if (unfinished.get() > POOL_SIZE && !waiting.isEmpty() && watching.compareAndSet(false, true)) {
            clock.at(clock.now() + PATIENCE, () -> {
                int busy = running.get();
                for (int i = busy < POOL_SIZE ? 0 : Math.min(unfinished.get() - busy, POOL_SIZE / 4); i > 0; i--) {
                    named(new Thread(this::runAll)).start();
                }
                watching.set(false);
                watch();
            });
        }
    }

    private void runAll() {
        while (!waiting.isEmpty()) {
            runNext();
        }
    }

    private <T extends Thread> T named(T thread) {
        thread.setName("redis-lock-" + name + "-" + threads.incrementAndGet());
        thread.setContextClassLoader(loader);
        thread.setDaemon(true);
        return thread;
    }
}
