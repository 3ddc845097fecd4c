package io.github.redislock.benchmarks;

import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** One thread's part in a load: {@link #next} begins a call, and {@link #work} is what it does under the lock. */
final class Caller {

    private final Load load;
    private final Tally tally;
    private final int number;
    private Mode mode;
    private int[] keys = {};
    private long askedAt;

    Caller(Load load, Tally tally, int number) {
        this.load = load;
        this.tally = tally;
        this.number = number;
        this.mode = load.mode();
    }

    boolean hasNext() {
        sleep(load.pauseMillis());
        return tally.isOpen(System.nanoTime());
    }

    Request next() {
        boolean write = load.mode() == Mode.READ && ThreadLocalRandom.current().nextInt(10) == 0;
        mode = write ? Mode.WRITE : load.mode();
        keys = load.keys().pick(number, mode.names());
        String[] names = new String[keys.length];
        Arrays.setAll(names, i -> tally.name(keys[i]));
        askedAt = System.nanoTime();
        return new Request(mode, Arrays.asList(names));
    }

    void work() {
        for (int key : keys) {
            tally.exclusion.enter(key, mode);
        }
        tally.acquired(number % load.instances(), askedAt);
        sleep(load.holdMillis());
        tally.releasing();
        for (int key : keys) {
            tally.exclusion.leave(key, mode);
        }
    }

    /** A lock may leave a spare unpark behind, which must not cut the time short. */
    private static void sleep(int millis) {
        if (millis > 0) {
            long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
            for (long left; (left = end - System.nanoTime()) > 0; ) {
                LockSupport.parkNanos(left);
            }
        }
    }
}
