package io.github.redislock.internal;

import java.time.Duration;

/** A lease whose {@code holdAtLeast} can be changed once the outcome of its work is known. */
public interface MinimumHold {

    /**
     * Makes the minimum hold end this long from now. It applies at the release, and only to a lock that has a minimum.
     */
    void endMinimumIn(Duration time);

    /** Does nothing to another kind of lease, such as a mock. */
    static void endIn(Object lease, Duration time) {
        if (lease instanceof MinimumHold minimum) {
            minimum.endMinimumIn(time);
        }
    }
}
