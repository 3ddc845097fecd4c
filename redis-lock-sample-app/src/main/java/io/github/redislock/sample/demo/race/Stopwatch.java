package io.github.redislock.sample.demo.race;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;

/**
 * Times a caller's transaction from outside the story's code, and slows its commit as a busy database would, so that a
 * handful of callers collide every time. Other transactions are left alone.
 */
@Component
class Stopwatch implements TransactionExecutionListener {
    private static final Duration SLOW_COMMIT = Duration.ofMillis(40);
    private static final ThreadLocal<@Nullable Times> CURRENT = new ThreadLocal<>();

    Span time(Caller caller, Runnable work) {
        Times times = new Times();
        long askedAt = Span.now();
        CURRENT.set(times);
        try {
            work.run();
        } finally {
            CURRENT.remove();
        }
        return Span.here(caller, askedAt, times.beganAt, times.endedAt, times.rollbacks);
    }

    @Override
    public void beforeBegin(TransactionExecution transaction) {
        Times times = CURRENT.get();
        if (times != null) {
            times.beganAt = Span.now();
        }
    }

    @Override
    public void beforeCommit(TransactionExecution transaction) {
        if (CURRENT.get() != null) {
            pause(SLOW_COMMIT);
        }
    }

    @Override
    public void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
        Times times = CURRENT.get();
        if (times != null) {
            times.endedAt = Span.now();
        }
    }

    @Override
    public void afterRollback(TransactionExecution transaction, @Nullable Throwable failure) {
        Times times = CURRENT.get();
        if (times != null) {
            times.rollbacks++;
        }
    }

    static void pause(Duration duration) {
        try {
            Thread.sleep(duration.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static final class Times {
        long beganAt;
        long endedAt;
        int rollbacks;
    }
}
