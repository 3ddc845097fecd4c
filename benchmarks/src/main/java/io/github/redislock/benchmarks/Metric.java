package io.github.redislock.benchmarks;

/** What a round measures. */
enum Metric {
    RATE("cycles/s"),
    REDIS_CPU("Redis CPU per cycle, µs"),
    P99_WAIT("p99 wait, ms"),
    LONGEST_WAIT("longest wait, ms"),
    EVENNESS("least served instance / most served"),
    HAND_OFF("median hand-off, ms"),
    HAND_OFF_TRIPS("round trips per hand-off"),
    CYCLE_TRIPS("round trips per cycle"),
    WAIT_COMMANDS("`WAIT` commands per cycle"),
    LOST("locks lost"),
    ADDED_THREADS("threads added"),
    HEAP_PER_LOCK("heap per lock, bytes"),
    HEAP_GROWTH("heap per lock / that at 10,000"),
    TIME_GROWTH("time to take and release, per lock / that at 10,000"),
    RENEWAL_GROWTH("CPU to renew, per lock / that at 10,000"),
    UNSERVED("waiters not served"),
    SERVING_TIME("time to serve all, ms"),
    ADDED_CONNECTIONS("connections more than with a hundredth of the waiters"),
    TRAFFIC_GROWTH("Redis commands while waiting / those with a hundredth of the waiters"),
    RENEWALS_PER_COMMAND("renewals per command"),
    FREE_NAMES_REFUSED("calls for free names that failed"),
    REDIS_CORES("Redis CPU while they wait, cores"),
    OFFERED_LOAD("calls made / calls served"),
    LATE_HEAP_GROWTH("heap after 120 s / that after 40 s"),
    PEAK_HEAP("most heap, MB"),
    RECOVERY_TIME("time until calls are served as before, ms"),
    OUTAGE_HEAP_GROWTH("most heap in the outage / heap before it"),
    KEYS_LEFT("keys left"),
    HEAP_LEFT("heap left, KB"),
    REDIS_MEMORY_LEFT("Redis memory left, KB"),
    CYCLES("cycles in all"),
    COMPILING("JIT compilation time / the round's time");

    final String label;

    Metric(String label) {
        this.label = label;
    }

    boolean moreIsBetter() {
        return this == RATE || this == EVENNESS;
    }
}
