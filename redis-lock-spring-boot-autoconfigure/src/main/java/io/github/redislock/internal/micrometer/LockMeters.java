package io.github.redislock.internal.micrometer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.redislock.internal.monitor.LockObserver;
import io.github.redislock.internal.monitor.Monitor;
import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/**
 * The meters under {@code redis.lock}. All are registered at the start: a call then looks nothing up in the registry, and
 * an alert sees the first failure as a rise from zero.
 */
public final class LockMeters implements LockObserver {
    private final Map<String, Timers> timersByMode = new HashMap<>();
    private final Monitor monitor;
    private final Clock clock;

    private LockMeters(Monitor monitor, MeterRegistry registry) {
        this.monitor = monitor;
        this.clock = registry.config().clock();
        for (String mode : List.of("exclusive", "read", "semaphore")) {
            timersByMode.put(mode, new Timers(registry, mode));
        }
    }

    public static void bind(Monitor monitor, MeterRegistry registry) {
        // Meters refer to their source weakly. The engine keeps this one reachable, as its observer.
        LockMeters source = new LockMeters(monitor, registry);
        monitor.observe(source);
        Gauge.builder("redis.lock.held", source, meters -> meters.monitor.leasesHeld())
                .description("Leases that this instance holds")
                .register(registry);
        Gauge.builder("redis.lock.waiters", source, meters -> meters.monitor.waiters())
                .description("Callers of this instance that wait for a lock")
                .register(registry);
        FunctionCounter.builder("redis.lock.losses", source, meters -> (double) meters.monitor.losses())
                .description("Leases that ended before their holder released them")
                .register(registry);
        FunctionCounter.builder(
                        "redis.lock.renewal.failures", source, meters -> (double) meters.monitor.renewalFailures())
                .description("Renewals that failed or went unanswered")
                .register(registry);
    }

    @Override
    public Call waiting(String name, String mode) {
        return new TimedCall(Objects.requireNonNull(timersByMode.get(mode)));
    }

    private final class TimedCall implements Call {
        private final Timers timers;
        private long since = clock.monotonicTime();

        TimedCall(Timers timers) {
            this.timers = timers;
        }

        @Override
        public void failed(Outcome outcome) {
            lap(Objects.requireNonNull(timers.failed.get(outcome)));
        }

        @Override
        public void acquired() {
            lap(timers.acquired);
        }

        @Override
        public void ended(boolean lost) {
            lap(lost ? timers.lost : timers.released);
        }

        private void lap(Timer timer) {
            long now = clock.monotonicTime();
            timer.record(now - since, NANOSECONDS);
            since = now;
        }
    }

    private static final class Timers {
        final Map<Outcome, Timer> failed = new EnumMap<>(Outcome.class);
        final Timer acquired;
        final Timer released;
        final Timer lost;

        Timers(MeterRegistry registry, String mode) {
            Timer.Builder wait = Timer.builder("redis.lock.wait")
                    .description("Time spent taking a lock")
                    .tag("mode", mode);
            acquired = wait.tag("outcome", "acquired").register(registry);
            for (Outcome outcome : Outcome.values()) {
                String tag = outcome.name().toLowerCase(Locale.ROOT);
                failed.put(outcome, wait.tag("outcome", tag).register(registry));
            }
            Timer.Builder hold = Timer.builder("redis.lock.hold")
                    .description("Time from taking a lock to closing its lease")
                    .tag("mode", mode);
            released = hold.tag("outcome", "released").register(registry);
            lost = hold.tag("outcome", "lost").register(registry);
        }
    }
}
