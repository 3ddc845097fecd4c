package io.github.redislock.internal.aop;

import java.time.Duration;
import java.util.Optional;

/**
 * The ticks of a scheduled method. A tick is one time at which the method is due. All instances give it the same
 * number.
 *
 * <p>A run takes two locks. The first has the tick's number in its name, and is kept after the run, so that the tick
 * runs once. The second is the method's own lock, so that runs do not overlap. A run that fails gives up both.
 */
interface Ticks {

    /** The tick that a call made now belongs to. Empty if this kind of schedule has no numbered ticks. */
    default Optional<Tick> current() {
        return Optional.empty();
    }

    /** How long the method's lock keeps others out, from the start of a run. */
    default Duration spacing() {
        return Duration.ZERO;
    }

    /** How long the method's lock keeps others out, from the end of a run. */
    default Optional<Duration> pauseAfterRun() {
        return Optional.empty();
    }

    /** A tick, and the time between it and its neighbours. */
    record Tick(long number, Duration period) {
        private static final Duration SHORTEST_MEMORY = Duration.ofSeconds(20);
        private static final Duration LONGEST_MEMORY = Duration.ofDays(400);

        /**
         * How long the tick's lock is kept. That must cover an instance whose clock is behind and whose scheduler is
         * late.
         */
        Duration memory() {
            Duration memory = period.multipliedBy(3);
            if (memory.compareTo(LONGEST_MEMORY) > 0) {
                return LONGEST_MEMORY;
            }
            return memory.compareTo(SHORTEST_MEMORY) < 0 ? SHORTEST_MEMORY : memory;
        }
    }

    /** A schedule that is switched off. The method may still be called by hand. */
    record None() implements Ticks {}

    /**
     * The pause is a little shorter than the delay, so that it never makes the instance that ran last skip its next
     * run.
     */
    record FixedDelay(Duration delay) implements Ticks {

        @Override
        public Duration spacing() {
            return delay;
        }

        @Override
        public Optional<Duration> pauseAfterRun() {
            Duration pause = delay.minus(delay.dividedBy(100)).minusMillis(2);
            return Optional.of(pause.isNegative() ? Duration.ZERO : pause);
        }
    }
}
