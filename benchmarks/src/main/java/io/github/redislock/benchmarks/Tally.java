package io.github.redislock.benchmarks;

import java.time.Duration;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.HdrHistogram.AtomicHistogram;
import org.HdrHistogram.Histogram;

/** What the callers of one round share and record. */
final class Tally {

    final Exclusion exclusion;

    private final List<String> names;
    private final List<LongAdder> served;
    private final Histogram waits = histogram();
    private final Histogram handOffs = histogram();
    private final boolean oneKey;
    private volatile long deadline;
    private volatile long releasedAt;

    Tally(Load load) {
        int keys = load.keys().count();
        exclusion = new Exclusion(keys);
        names = IntStream.range(0, keys)
                .mapToObj(key -> load.mode() + ":" + (10_000 + key))
                .toList();
        served = Stream.generate(LongAdder::new).limit(load.instances()).toList();
        oneKey = keys == 1;
    }

    void start(Duration time) {
        releasedAt = System.nanoTime();
        deadline = releasedAt + time.toNanos();
    }

    boolean isOpen(long now) {
        return now - deadline < 0;
    }

    String name(int key) {
        return names.get(key);
    }

    /** A call that is served after the deadline adds no cycle, but its wait counts: it may have been starved. */
    void acquired(int instance, long askedAt) {
        long now = System.nanoTime();
        waits.recordValue(now - askedAt);
        if (isOpen(now)) {
            served.get(instance).increment();
            if (oneKey) {
                handOffs.recordValue(Math.max(0, now - releasedAt));
            }
        }
    }

    void releasing() {
        if (oneKey) {
            releasedAt = System.nanoTime();
        }
    }

    Map<Metric, Double> finish(Duration time) {
        exclusion.verify();
        LongSummaryStatistics cycles = served.stream().mapToLong(LongAdder::sum).summaryStatistics();
        return Map.of(
                Metric.RATE, cycles.getSum() * 1e9 / time.toNanos(),
                Metric.CYCLES, (double) waits.getTotalCount(),
                Metric.EVENNESS, (double) cycles.getMin() / cycles.getMax(),
                Metric.P99_WAIT, waits.getValueAtPercentile(99) / 1e6,
                Metric.LONGEST_WAIT, waits.getValueAtPercentile(100) / 1e6,
                Metric.HAND_OFF, handOffs.getValueAtPercentile(50) / 1e6);
    }

    private static Histogram histogram() {
        return new AtomicHistogram(TimeUnit.HOURS.toNanos(1), 3);
    }
}
