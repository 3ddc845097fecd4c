package io.github.redislock.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Phaser;
import java.util.concurrent.ThreadFactory;

/** Threads that start together. */
final class Crowd {

    @FunctionalInterface
    interface Task {
        void run(int number) throws Exception;
    }

    private Crowd() {}

    /** Runs {@code atStart} once all threads exist, then the tasks, and returns when the threads have ended. */
    static void run(int size, ThreadFactory factory, Runnable atStart, Task task)
            throws InterruptedException, ExecutionException {
        Phaser start = new Phaser(size + 1);
        List<FutureTask<?>> results = new ArrayList<>();
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < size; i++) {
            int number = i;
            FutureTask<?> result = new FutureTask<>(() -> {
                start.arriveAndAwaitAdvance();
                task.run(number);
                return number;
            });
            results.add(result);
            threads.add(factory.newThread(result));
        }
        threads.forEach(Thread::start);
        while (start.getArrivedParties() < size) {
            Thread.sleep(1);
        }
        atStart.run();
        start.arrive();
        for (int i = 0; i < size; i++) {
            results.get(i).get();
            threads.get(i).join();
        }
    }
}
