package io.github.redislock.sample.demo.race;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** When a caller asked, began its work and ended it, in microseconds of the clock that both instances share. */
record Span(Caller caller, long pid, long askedAt, long beganAt, long endedAt, int rollbacks) {

    static Span here(Caller caller, long askedAt, long beganAt, long endedAt, int rollbacks) {
        return new Span(caller, ProcessHandle.current().pid(), askedAt, beganAt, endedAt, rollbacks);
    }

    static long now() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    }
}
