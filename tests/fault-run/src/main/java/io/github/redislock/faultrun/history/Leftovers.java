package io.github.redislock.faultrun.history;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.awaitility.core.ConditionTimeoutException;

/** Waits for things to go away. */
public final class Leftovers {

    private Leftovers() {}

    /** Empty as soon as nothing remains, and otherwise what remains after this long. */
    public static Optional<List<?>> after(Duration patience, Supplier<List<?>> remaining) {
        try {
            await().dontCatchUncaughtExceptions()
                    .pollInSameThread()
                    .pollDelay(Duration.ZERO)
                    .pollInterval(Duration.ofMillis(50))
                    .atMost(patience)
                    .until(() -> remaining.get().isEmpty());
            return Optional.empty();
        } catch (ConditionTimeoutException e) {
            return Optional.<List<?>>of(remaining.get()).filter(left -> !left.isEmpty());
        }
    }
}
