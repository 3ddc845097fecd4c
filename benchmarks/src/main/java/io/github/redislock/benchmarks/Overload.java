package io.github.redislock.benchmarks;

import io.github.redislock.Lease;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLockTemplate;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/** 2,000 calls a second meet a Redis that serves 400 commands a second, while short and long locks are held. */
final class Overload extends Scale {
    private static final int COMMANDS_PER_SECOND = 400;
    private static final int CALLS_PER_SECOND = 5 * COMMANDS_PER_SECOND;
    private static final int SECONDS = 120;
    private static final long AS_BEFORE = TimeUnit.MILLISECONDS.toNanos(100);

    @Override
    public int heap() {
        return 256;
    }

    @Override
    public Map<Metric, Double> run(Round round) throws Exception {
        try (SlowProxy proxy = new SlowProxy(round.address().port(), COMMANDS_PER_SECOND);
                RedisLockTemplate locks = through(proxy.port())) {
            Lease[] held = acquire(locks, 200, Duration.ofSeconds(30));
            Lease brief = locks.lock("brief").ttl(Duration.ofSeconds(2)).acquire();
            LongAdder served = new LongAdder();
            double[] heap = new double[SECONDS / 10];
            long start = System.nanoTime();
            for (int call = 1; call <= SECONDS * CALLS_PER_SECOND; call++) {
                LockSupport.parkNanos(start + TimeUnit.SECONDS.toNanos(call) / CALLS_PER_SECOND - System.nanoTime());
                var unused = locks.lock("call:" + call)
                        .acquireAsync()
                        .thenCompose(Lease::closeAsync)
                        .thenRun(served::increment);
                if (call % (10 * CALLS_PER_SECOND) == 0) {
                    heap[call / (10 * CALLS_PER_SECOND) - 1] = liveHeap();
                }
            }
            double recovery = millisUntilServedAsBefore(locks);
            return Map.of(
                    Metric.OFFERED_LOAD, SECONDS * CALLS_PER_SECOND / served.doubleValue(),
                    Metric.LATE_HEAP_GROWTH, heap[heap.length - 1] / heap[3],
                    Metric.PEAK_HEAP, Arrays.stream(heap).max().orElseThrow() / 1e6,
                    Metric.RECOVERY_TIME, recovery,
                    Metric.LOST, closeAndCountLost(brief) + closeAndCountLost(held));
        }
    }

    /** Until the first of ten cycles in a row that each take a tenth of a second at most. */
    private static double millisUntilServedAsBefore(RedisLockOperations locks) {
        long start = System.nanoTime();
        long lastSlow = start;
        for (int call = 0, quick = 0; quick < 10 && lastSlow - start < TimeUnit.MINUTES.toNanos(1); call++) {
            long called = System.nanoTime();
            if (takes(locks, "after:" + call) && System.nanoTime() - called < AS_BEFORE) {
                quick++;
            } else {
                quick = 0;
                lastSlow = System.nanoTime();
            }
        }
        return (lastSlow - start) / 1e6;
    }
}
