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
import java.util.concurrent.atomic.LongAdder;

/**
 * Threads for users' code, started as they are needed.
 *
 * <p>A pool handles a burst without a thread for each task. But users' code may block, even on a lock whose holder's
 * callback is queued behind it. So while all threads of the pool are busy, waiting tasks get extra threads.
 */
final class Callbacks implements Executor {
    private static final int POOL_SIZE = 64;
    private static final int MOST_THREADS = 10_000;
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
    private final LongAdder finished = new LongAdder();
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
                finished.increment();
                running.decrementAndGet();
                unfinished.decrementAndGet();
            }
        }
    }

    private void watch() {
        if (unfinished.get() > POOL_SIZE && !waiting.isEmpty() && watching.compareAndSet(false, true)) {
            long finishedBefore = finished.sum();
            clock.at(clock.now() + PATIENCE, () -> {
                int busy = running.get();
                // While the threads finish tasks, a few more are enough. While they are stuck, double their number.
                boolean stuck = finished.sum() - finishedBefore < POOL_SIZE / 4;
                watching.set(false);
                watch();
                if (busy >= POOL_SIZE) {
                    startThreads(stuck ? busy : POOL_SIZE / 4);
                }
            });
        }
    }

    /** Starts one thread, which starts the others. Starting them all here would delay the timer. */
    private void startThreads(int count) {
        if (count == 0 || waiting.isEmpty() || running.get() >= MOST_THREADS) {
            return;
        }
        named(new Thread(() -> {
                    startThreads((count - 1) / 2);
                    startThreads(count / 2);
                    while (!waiting.isEmpty()) {
                        runNext();
                    }
                }))
                .start();
    }

    private <T extends Thread> T named(T thread) {
        thread.setName("redis-lock-" + name + "-" + threads.incrementAndGet());
        thread.setContextClassLoader(loader);
        thread.setDaemon(true);
        return thread;
    }
}
