package io.github.redislock.benchmarks;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;
import org.springframework.util.Assert;

/** Counts who is inside each lock. All of a subject's instances are in one JVM, so it sees every holder. */
final class Exclusion {

    private static final long FULL = 1L << 32;

    private final AtomicLongArray taken;
    private final AtomicInteger overlaps = new AtomicInteger();

    Exclusion(int keys) {
        taken = new AtomicLongArray(keys);
    }

    void enter(int key, Mode mode) {
        if (taken.addAndGet(key, FULL / mode.holders()) > FULL) {
            overlaps.incrementAndGet();
        }
    }

    void leave(int key, Mode mode) {
        taken.addAndGet(key, -(FULL / mode.holders()));
    }

    void verify() {
        Assert.state(overlaps.get() == 0, () -> "Exclusion broken: " + overlaps + " overlaps");
    }
}
