package io.github.redislock.internal.queue;

import io.github.redislock.internal.time.Clock;
import java.util.Comparator;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;

/** Time that moves only when the next alarm is run. */
final class ManualClock implements Clock {
    private final TreeSet<Task> tasks =
            new TreeSet<>(Comparator.comparingLong(Task::time).thenComparingLong(Task::order));
    private long now;
    private long order;

    @Override
    public long now() {
        return now;
    }

    @Override
    public Alarm at(long time, Runnable action) {
        Task task = new Task(Math.max(time, now), order++, action);
        tasks.add(task);
        return () -> tasks.remove(task);
    }

    /** Runs the next alarm, after a look at the world as it is just before. Returns false if there is none. */
    boolean runNext(Runnable look) {
        Task task = tasks.pollFirst();
        if (task != null) {
            now = task.time();
            look.run();
            task.action().run();
        }
        return task != null;
    }

    @Override
    public void close() {}

    private record Task(long time, long order, Runnable action) {}

    void pass(long millis) {
        CompletableFuture<Boolean> passed = new CompletableFuture<>();
        orElse(passed, now + millis * 1_000_000, true);
        while (!passed.isDone()) {
            runNext(() -> {});
        }
    }
}
