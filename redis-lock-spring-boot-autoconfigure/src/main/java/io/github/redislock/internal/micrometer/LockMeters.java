package io.github.redislock.internal.micrometer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.redislock.internal.Text;
import io.github.redislock.internal.link.Call;
import io.github.redislock.internal.monitor.LockObserver;
import io.github.redislock.internal.monitor.Monitor;
import io.github.redislock.internal.queue.Outcome;
import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * The meters under {@code redis.lock}. Prometheus notices an increase only in a series that it has already seen. So the
 * meters with no group exist from the start, and a group's first call registers its timers for every outcome.
 */
public final class LockMeters implements LockObserver {
    private static final Log log = LogFactory.getLog(LockMeters.class);
    private static final int MOST_GROUPS = 100;
    private static final String OTHER_GROUPS = "other";

    private final Map<String, Map<String, Timers>> timersByGroupAndMode = new ConcurrentHashMap<>();
    private final Monitor monitor;
    private final MeterRegistry registry;
    private final Clock clock;
    private volatile boolean full;

    private LockMeters(Monitor monitor, MeterRegistry registry) {
        this.monitor = monitor;
        this.registry = registry;
        this.clock = registry.config().clock();
        List.of("exclusive", "read", "semaphore").forEach(mode -> timers(NO_GROUP, mode));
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
    public Call waiting(String name, String mode, String group) {
        return new TimedCall(timers(group, mode));
    }

    private Timers timers(String group, String mode) {
        Map<String, Timers> byMode = timersByGroupAndMode.get(group);
        if (byMode == null && !full) {
            byMode = admit(group);
        }
        if (byMode == null) {
            return timers(OTHER_GROUPS, mode);
        }
        Timers timers = byMode.get(mode);
        return timers != null ? timers : byMode.computeIfAbsent(mode, key -> new Timers(registry, mode, group));
    }

    /** Null if there are too many groups already. */
    private synchronized @Nullable Map<String, Timers> admit(String group) {
        if (timersByGroupAndMode.size() <= MOST_GROUPS) {
            return timersByGroupAndMode.computeIfAbsent(group, key -> new ConcurrentHashMap<>());
        }
        if (!full && !timersByGroupAndMode.containsKey(group)) {
            log.warn("There are more than " + MOST_GROUPS + " lock groups. The meters show " + Text.quote(group)
                    + " and all later ones as '" + OTHER_GROUPS + "'. A group should not hold an id.");
            timersByGroupAndMode.putIfAbsent(OTHER_GROUPS, new ConcurrentHashMap<>());
            full = true;
        }
        return timersByGroupAndMode.get(group);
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

        Timers(MeterRegistry registry, String mode, String group) {
            Timer.Builder wait = Timer.builder("redis.lock.wait")
                    .description("Time spent taking a lock")
                    .tags("mode", mode, "group", group);
            acquired = wait.tag("outcome", "acquired").register(registry);
            for (Outcome outcome : Outcome.values()) {
                String tag = outcome.name().toLowerCase(Locale.ROOT);
                failed.put(outcome, wait.tag("outcome", tag).register(registry));
            }
            Timer.Builder hold = Timer.builder("redis.lock.hold")
                    .description("Time from taking a lock to closing its lease")
                    .tags("mode", mode, "group", group);
            released = hold.tag("outcome", "released").register(registry);
            lost = hold.tag("outcome", "lost").register(registry);
        }
    }
}
