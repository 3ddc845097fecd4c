package io.github.redislock.internal.lease;

import io.github.redislock.internal.time.Clock;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.jspecify.annotations.Nullable;

/**
 * Limits how often a warning is logged. An outage causes the same warning for every lock at once, and writing them all
 * would delay the thread that watches deadlines.
 */
final class ThrottledWarning {
    private static final int MOST_A_SECOND = 20;

    private final Log log;
    private final Clock clock;
    private long second;
    private int count;

    ThrottledWarning(Log log, Clock clock) {
        this.log = log;
        this.clock = clock;
    }

    void give(Supplier<String> message, @Nullable Throwable cause) {
        int number = countOne();
        if (number < MOST_A_SECOND) {
            log.warn(message.get(), cause);
        } else if (number == MOST_A_SECOND) {
            log.warn(message.get() + ". More such warnings in this second are logged at debug level.", cause);
        } else if (log.isDebugEnabled()) {
            log.debug(message.get(), cause);
        }
    }

    private synchronized int countOne() {
        long now = TimeUnit.NANOSECONDS.toSeconds(clock.now());
        count = now == second ? count + 1 : 1;
        second = now;
        return count;
    }
}
