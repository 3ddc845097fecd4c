package io.github.redislock.internal.aop;

import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.util.function.SingletonSupplier;

/**
 * Divides time into slots of one period. Each instance fires at its own point in the slot, and the first one runs.
 *
 * <p>An instance counts its slots from its first call. If it read the clock each time, an instance that fires near the
 * border of two slots would sometimes be in one and sometimes in the other. It would then miss some slots.
 */
final class FixedRateTicks implements Ticks {
    private final Duration period;
    private final Supplier<FirstCall> first;

    FixedRateTicks(Duration period, Supplier<Clock> clock) {
        this.period = period;
        this.first = SingletonSupplier.of(
                () -> new FirstCall(Duration.ofMillis(clock.get().millis()).dividedBy(period), System.nanoTime()));
    }

    private record FirstCall(long slot, long nanos) {}

    @Override
    public Optional<Tick> current() {
        FirstCall start = first.get();
        long periods = Math.round((double) (System.nanoTime() - start.nanos()) / period.toNanos());
        return Optional.of(new Tick(start.slot() + periods, period));
    }

    /** Keeps a run at the end of one slot apart from a run at the start of the next. */
    @Override
    public Duration spacing() {
        return period.dividedBy(2);
    }
}
