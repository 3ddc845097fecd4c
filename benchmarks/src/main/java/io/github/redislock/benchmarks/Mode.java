package io.github.redislock.benchmarks;

/** The kinds of lock. */
enum Mode {
    EXCLUSIVE,
    FENCED,
    /** In a workload, one call in ten is a {@link #WRITE}. */
    READ,
    WRITE,
    SEMAPHORE,
    MULTI;

    static final int PERMITS = 4;

    int names() {
        return this == MULTI ? 3 : 1;
    }

    /** How many may hold a name at once. */
    int holders() {
        return this == READ ? Integer.MAX_VALUE : this == SEMAPHORE ? PERMITS : 1;
    }
}
