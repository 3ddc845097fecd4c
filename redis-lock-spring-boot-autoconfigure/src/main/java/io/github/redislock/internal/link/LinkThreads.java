package io.github.redislock.internal.link;

import io.github.redislock.internal.time.Futures;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** A timer that never blocks, and workers for tasks that block. Their users limit the number of workers. */
final class LinkThreads implements Executor {

    private static final Log log = LogFactory.getLog(LinkThreads.class);

    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final ScheduledThreadPoolExecutor timer =
            new ScheduledThreadPoolExecutor(1, named("redis-lock-link"), new ThreadPoolExecutor.DiscardPolicy());
    private final ThreadPoolExecutor workers = new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            10,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            named("redis-lock-worker"),
            new ThreadPoolExecutor.DiscardPolicy());

    @Override
    public void execute(Runnable task) {
        workers.execute(task);
    }

    void after(long nanos, Runnable task) {
        var unused = timer.schedule(logged(task), nanos, TimeUnit.NANOSECONDS);
    }

    /** Runs that were missed in a pause of this process are not made up for. */
    void every(long nanos, Runnable task) {
        var unused = timer.scheduleWithFixedDelay(logged(task), nanos, nanos, TimeUnit.NANOSECONDS);
    }

    void stopTimer() {
        timer.shutdownNow();
    }

    void interruptAndJoin(long patience) {
        workers.shutdownNow();
        long deadline = System.nanoTime() + patience;
        Futures.uninterruptibly(() -> {
            for (Thread thread : threads) {
                TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
            }
        });
    }

    private static Runnable logged(Runnable task) {
        return () -> {
            try {
                task.run();
            } catch (RuntimeException e) {
                log.error("A step of the link to Redis failed", e);
            }
        };
    }

    private ThreadFactory named(String name) {
        return task -> {
            threads.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
            // Nothing is inherited from the caller: a factory that routes by thread must always give the same answer.
            Thread thread = new Thread(null, task, name, 0, false);
            thread.setDaemon(true);
            threads.add(thread);
            return thread;
        };
    }
}
