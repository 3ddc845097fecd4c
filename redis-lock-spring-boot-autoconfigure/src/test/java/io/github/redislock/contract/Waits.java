package io.github.redislock.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** Waits on conditions. */
public final class Waits {

    /** Ample on a busy machine, and less than the default ttl, so that an orphaned key does not pass by expiring. */
    public static final Duration PATIENCE = Duration.ofSeconds(20);

    private static final Duration POLL = Duration.ofMillis(20);

    private Waits() {}

    public static void until(String what, Callable<Boolean> condition) {
        patiently().alias(what).until(condition);
    }

    public static void eventually(ThrowingRunnable assertion) {
        patiently().untilAsserted(assertion);
    }

    /** Repeats the assertion for this long. */
    public static void throughout(Duration period, Runnable assertion) throws InterruptedException {
        long start = System.nanoTime();
        while (since(start).compareTo(period) < 0) {
            assertion.run();
            Thread.sleep(50);
        }
        assertion.run();
    }

    public static <T> T result(Future<T> future) throws Exception {
        return future.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }

    public static Throwable failure(Future<?> future) {
        ExecutionException failure = catchThrowableOfType(ExecutionException.class, () -> result(future));
        assertThat(failure).as("the future's failure").isNotNull();
        return failure.getCause();
    }

    public static Duration since(long nanoTime) {
        return Duration.ofNanos(System.nanoTime() - nanoTime);
    }

    private static ConditionFactory patiently() {
        return Awaitility.await()
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(POLL)
                .atMost(PATIENCE);
    }
}
