package io.github.redislock.internal.link.blocking;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The link's threads: a timer that never blocks, and workers, whose number their users bound. */
final class Workers {
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final ScheduledThreadPoolExecutor timer =
            new ScheduledThreadPoolExecutor(1, named("redis-lock-timeout"), new ThreadPoolExecutor.DiscardPolicy());
    private final ThreadPoolExecutor pool = new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            1,
            TimeUnit.MINUTES,
            new SynchronousQueue<>(),
            named("redis-lock-io"),
            new ThreadPoolExecutor.DiscardPolicy());

    Workers() {
        timer.setRemoveOnCancelPolicy(true);
    }

    void run(Runnable task) {
        pool.execute(task);
    }

    Future<?> after(Duration delay, Runnable task) {
        return timer.schedule(task, delay.toNanos(), NANOSECONDS);
    }

    /** Runs I/O that ignores interrupts on this worker, so that an interrupt ends it by way of {@code unblock}. */
    static <T> T interruptibly(Runnable unblock, Supplier<T> io) {
        Worker worker = (Worker) Thread.currentThread();
        worker.onInterrupt(unblock);
        try {
            return io.get();
        } finally {
            worker.onInterrupt(null);
        }
    }

    void close(Duration patience) {
        timer.shutdownNow();
        pool.shutdownNow();
        long deadline = System.nanoTime() + patience.toNanos();
        try {
            for (Thread thread : threads) {
                NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private ThreadFactory named(String name) {
        return task -> {
            threads.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
            Worker worker = new Worker(task, name);
            threads.add(worker);
            return worker;
        };
    }

    private static final class Worker extends Thread {
        private final Object guard = new Object();
        private @Nullable Runnable unblock;

        Worker(Runnable task, String name) {
            // Nothing is inherited from the caller: a factory that routes by thread must give the same answer each
            // time.
            super(null, task, name, 0, false);
            setDaemon(true);
        }

        void onInterrupt(@Nullable Runnable action) {
            synchronized (guard) {
                unblock = action;
                if (action != null && isInterrupted()) {
                    action.run();
                }
            }
        }

        @Override
        public void interrupt() {
            synchronized (guard) {
                super.interrupt();
                if (unblock != null) {
                    unblock.run();
                }
            }
        }
    }
}
