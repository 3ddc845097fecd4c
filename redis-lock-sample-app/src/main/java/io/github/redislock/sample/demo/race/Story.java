package io.github.redislock.sample.demo.race;

import java.util.List;
import java.util.function.BooleanSupplier;

/** One use of the shop, made raceable. Its subject is the item or coin that the callers compete for. */
interface Story {
    int CALLERS = 8;

    String title(String subject);

    /** The name of one of the two runs that are compared. */
    default String label(boolean locked) {
        return locked ? "With the lock" : "Without the lock";
    }

    /** Disturbs the callers, if the story does that. It may return before they have finished. */
    default void whileCallersRun(String subject, BooleanSupplier running) {}

    void reset(String subject);

    /** Does one caller's work. Locked or not, it is one transaction. */
    void act(String subject, Caller caller, boolean locked);

    /** The result if all {@link #CALLERS} had taken turns. */
    String expected(String subject);

    Stored actual(String subject);

    /** What the database holds: a summary to compare with {@link #expected}, and the rows behind it. */
    record Stored(String summary, List<String> rows) {}
}
