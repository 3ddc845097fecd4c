package io.github.redislock.internal.time;

import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * {@code System.nanoTime} and one thread for all alarms.
 *
 * <p>Nearly every alarm is cancelled microseconds after it was set. A {@code ScheduledThreadPoolExecutor} would wake
 * its thread for each of them. This thread is woken only for an alarm that is earlier than its planned wake-up time.
 */
public final class SystemClock implements Clock {
    private static final Log log = LogFactory.getLog(SystemClock.class);

    private final long origin = System.nanoTime();
    private final Object monitor = new Object();
    private final Lane urgent = new Lane();
    private final Lane ordinary = new Lane();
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
        return ordinary.add(time, action);
    }

    @Override
    public Alarm urgentlyAt(long time, Runnable action) {
        return urgent.add(time, action);
    }

    @Override
    public void close() {
        closed = true;
        LockSupport.unpark(thread);
        Futures.uninterruptibly(() -> thread.join(1000));
    }

    private void runTasks() {
        while (!closed) {
            Lane.Task due;
            long pause;
            synchronized (monitor) {
                long now = now();
                Lane next = urgent.firstTime() <= Math.max(now, ordinary.firstTime()) ? urgent : ordinary;
                if (!next.tasks.isEmpty() || wakeAt <= now) {
                    wakeAt = next.firstTime();
                }
                due = wakeAt <= now ? next.tasks.pollFirst() : null;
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

    private final class Lane {
        private final TreeSet<Task> tasks = new TreeSet<>();

        Alarm add(long time, Runnable action) {
            Task task;
            synchronized (monitor) {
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

        long firstTime() {
            return tasks.isEmpty() ? Long.MAX_VALUE : tasks.first().time;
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
                synchronized (monitor) {
                    tasks.remove(this);
                }
            }

            @Override
            public int compareTo(Task other) {
                return time != other.time ? Long.compare(time, other.time) : Long.compare(order, other.order);
            }
        }
    }
}
