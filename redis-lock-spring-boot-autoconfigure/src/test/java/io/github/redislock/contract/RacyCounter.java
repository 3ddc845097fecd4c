package io.github.redislock.contract;

/** Loses an update whenever two threads add at once. */
public final class RacyCounter {

    private volatile int value;

    public void add() throws InterruptedException {
        int read = value;
        Thread.sleep(1);
        value = read + 1;
    }

    public int value() {
        return value;
    }
}
