package io.github.redislock.internal.queue;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The limits above which a template refuses new calls. They bound its memory.
 *
 * @param locks held, or released with no answer from Redis yet
 */
record Limits(int waiters, int locks) {
    static final String OVERLOADED = "the lock template is overloaded";
    static final Limits DEFAULT = new Limits(200_000, 2_000_000);

    /** Names the limit that leaves no room for another call, or returns null. */
    @Nullable
    String reachedBy(long waiting, long held) {
        if (waiting >= waiters) {
            return reached(waiters, "waiting calls");
        }
        return held >= locks ? reached(locks, "held locks") : null;
    }

    private static String reached(int limit, String what) {
        return String.format(Locale.ROOT, "%s: it has reached its limit of %,d %s", OVERLOADED, limit, what);
    }
}
