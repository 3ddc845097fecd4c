package io.github.redislock.internal.time;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Time for the engine, injected so that tests can drive it. */
public interface Clock extends AutoCloseable {

    /** A hundred years: later than any deadline, and safe to add to one. */
    long FOREVER = TimeUnit.DAYS.toNanos(36_500);

    long now();

    /** Runs a task, which must not block, at the given time or soon after. Never runs it inside this call. */
    Alarm at(long time, Runnable task);

    /** As {@link #at}, for what keeps a held lock: once due, it runs before any number of other tasks. */
    default Alarm urgentlyAt(long time, Runnable task) {
        return at(time, task);
    }

    @Override
    void close();

    static long nanos(Duration duration) {
        return Math.min(TimeUnit.NANOSECONDS.convert(duration), FOREVER);
    }

    /** Rounds up, so that Redis never keeps a key for less time than the engine counts on. */
    static long millis(long nanos) {
        return (nanos + 999_999) / 1_000_000;
    }

    /** Completes the future with the fallback at the deadline, unless it completes sooner. */
    default <T> void orElse(CompletableFuture<T> future, long deadline, T fallback) {
        if (!future.isDone()) {
            Alarm alarm = at(deadline, () -> future.complete(fallback));
            Futures.when(future, (value, failure) -> alarm.cancel());
        }
    }

    @FunctionalInterface
    interface Alarm {
        Alarm NONE = () -> {};

        /** The task may run all the same if it is due already. */
        void cancel();
    }
}
