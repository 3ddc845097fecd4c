package io.github.redislock.contract;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Work on a thread of its own. */
public final class Task<T> extends FutureTask<T> {

    private final Thread thread = new Thread(this, "test-task");

    private Task(Callable<T> work) {
        super(work);
    }

    public static <T> Task<T> start(Callable<T> work) {
        Task<T> task = new Task<>(work);
        task.thread.setDaemon(true);
        task.thread.start();
        return task;
    }

    /** Lets each of several threads repeat a step, and waits for them all. */
    public static void race(int threads, int rounds, Step step) throws Exception {
        List<Task<Object>> tasks = IntStream.range(0, threads)
                .mapToObj(thread -> start(() -> {
                    for (int round = 0; round < rounds; round++) {
                        step.run(thread);
                    }
                    return null;
                }))
                .toList();
        for (Task<Object> task : tasks) {
            task.get(80, TimeUnit.SECONDS);
        }
    }

    public void interrupt() {
        thread.interrupt();
    }

    /** What one thread of a race does. */
    public interface Step {
        void run(int thread) throws Exception;
    }
}
