package io.github.redislock.internal.store;

import io.github.redislock.internal.Checks;

/**
 * How a name is held.
 *
 * @param limit as the scripts take it: 0 for exclusive, -1 for read, or a number of permits
 * @param weight how many of those permits; 1 for the other modes
 */
public record Mode(int limit, int weight) {
    public static final Mode EXCLUSIVE = new Mode(0);
    public static final Mode READ = new Mode(-1);

    /** A script handles each permit of a holder on its own, and Redis does nothing else meanwhile. */
    private static final int MAX_WEIGHT = 10_000;

    public Mode(int limit) {
        this(limit, 1);
    }

    public Mode withWeight(int permits) {
        if (Checks.atLeastOne("weight", permits) > Math.min(limit, MAX_WEIGHT)) {
            String bound = limit <= MAX_WEIGHT ? "the semaphore's " + limit + " permits" : "10,000";
            throw new IllegalArgumentException("weight must be at most " + bound + ", but is " + permits);
        }
        return new Mode(limit, permits);
    }

    public boolean isExclusive() {
        return limit == 0;
    }

    public boolean isRead() {
        return limit < 0;
    }

    public boolean isSemaphore() {
        return limit > 0;
    }

    /** Whether this fits beside one or more holders in mode {@code held}, whose weights add up to {@code taken}. */
    public boolean fitsBeside(Mode held, int taken) {
        return isRead() ? held.isRead() : isSemaphore() && held.isSemaphore() && weight <= limit - taken;
    }

    @Override
    public String toString() {
        return isExclusive() ? "exclusive" : isRead() ? "read" : "semaphore";
    }
}
