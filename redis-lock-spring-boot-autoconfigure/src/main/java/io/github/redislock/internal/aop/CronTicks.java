package io.github.redislock.internal.aop;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.support.CronExpression;

/**
 * A tick's number is the second for which it is scheduled. A clock that is wrong changes when an instance fires, but
 * not the number of the tick that it fires for.
 */
record CronTicks(List<Cron> crons, Supplier<Clock> clock) implements Ticks {
    private static final long FARTHEST_BACK = Duration.ofDays(40 * 365).toSeconds();
    private static final long EARLIEST_MILLIS = 2000;

    /** @param zone null for the zone of the scheduler's clock */
    record Cron(CronExpression expression, @Nullable ZoneId zone) {}

    @Override
    public Optional<Tick> current() {
        long now = clock.get().millis();
        long tick = latest(now / 1000);
        long next = after(tick);
        // A timer may fire a moment early.
        if (next * 1000 - now <= Math.min((next - tick) * 100, EARLIEST_MILLIS)) {
            tick = next;
            next = after(tick);
        }
        return Optional.of(new Tick(tick, Duration.ofSeconds(Math.max(next - tick, tick - latest(tick - 1)))));
    }

    /** The last tick up to this second. A cron expression can only find the next tick, so this is a binary search. */
    private long latest(long second) {
        long back = 1;
        while (after(second - back) > second) {
            if (back > FARTHEST_BACK) {
                return 0;
            }
            back *= 2;
        }
        long before = second - back;
        for (long step = back / 2; step > 0; step /= 2) {
            if (after(before + step) <= second) {
                before += step;
            }
        }
        return after(before);
    }

    private long after(long second) {
        Instant instant = Instant.ofEpochSecond(second);
        return crons.stream()
                .map(cron -> cron.expression()
                        .next(instant.atZone(Objects.requireNonNullElse(
                                cron.zone(), clock.get().getZone()))))
                .filter(Objects::nonNull)
                .mapToLong(ZonedDateTime::toEpochSecond)
                .min()
                .orElse(Long.MAX_VALUE / 1000);
    }
}
