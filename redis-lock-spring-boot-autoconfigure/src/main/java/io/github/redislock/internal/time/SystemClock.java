package io.github.redislock.internal.time;

import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * {@code System.nanoTime} and one thread for all alarms.
 *
 * <p>Nearly every alarm is cancelled microseconds after it was set. A {@code ScheduledThreadPoolExecutor} would wake its
 * thread for each of them; this one is woken only for an alarm that is earlier than it planned to get up.
 */
public final class SystemClock implements Clock {
    private static final Log log = LogFactory.getLog(SystemClock.class);

    private final long origin = System.nanoTime();
    private final TreeSet<Task> tasks = new TreeSet<>();
    private final Thread thread = new Thread(this::runTasks, "redis-lock-timer");
    private long sequence;
    private long wakeAt;
    private volatile boolean closed;

    public SystemClock() {
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public long now() {
        return System.nanoTime() - origin;
    }

    @Override
    public Alarm at(long time, Runnable action) {
        Task task;
        synchronized (tasks) {
            task = new Task(time, sequence++, action);
            tasks.add(task);
            if (time >= wakeAt) {
                return task;
            }
            wakeAt = time;
        }
        LockSupport.unpark(thread);
        return task;
    }

    @Override
    public void close() {
        closed = true;
        LockSupport.unpark(thread);
        Futures.uninterruptibly(() -> thread.join(1000));
    }

    private void runTasks() {
        while (!closed) {
            Task due = null;
            long pause;
            synchronized (tasks) {
                long now = now();
                if (!tasks.isEmpty()) {
                    wakeAt = tasks.first().time;
                    due = wakeAt <= now ? tasks.pollFirst() : null;
                } else if (wakeAt <= now) {
                    wakeAt = Long.MAX_VALUE;
                }
                pause = wakeAt - now;
            }
            if (due == null) {
                Thread.interrupted();
                LockSupport.parkNanos(this, pause);
                continue;
            }
            try {
                due.action.run();
            } catch (RuntimeException | Error e) {
                // Every other lease depends on this thread.
                log.error("A lock timer failed", e);
            }
        }
    }

    private final class Task implements Alarm, Comparable<Task> {
        private final long time;
        private final long order;
        private final Runnable action;

        Task(long time, long order, Runnable action) {
            this.time = time;
            this.order = order;
            this.action = action;
        }

        @Override
        public void cancel() {
            synchronized (tasks) {
                tasks.remove(this);
            }
        }

        @Override
        public int compareTo(Task other) {
            return time != other.time ? Long.compare(time, other.time) : Long.compare(order, other.order);
        }
    }
}
