package io.github.redislock.benchmarks;

import io.github.redislock.Lease;
import io.github.redislock.RedisLockOperations;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Map;
import org.springframework.data.redis.connection.RedisServerCommands;

/** 100,000 locks held for three ttls, against 10,000 held for one. */
final class HeldLocks extends Scale {

    private static final Duration TTL = Duration.ofSeconds(10);

    /** Heap and times are per lock. */
    private record Cost(double lost, double threads, double heap, double time, double renewalCpu) {}

    @Override
    public Map<Metric, Double> run(Round round) throws Exception {
        RedisLockOperations locks = locks(round, 0);
        RedisServerCommands server = server(round);
        // Cold code would make the small run slow, and so flatter the large one.
        hold(locks, server, 10_000, Duration.ofSeconds(4), 1);
        Cost small = hold(locks, server, 10_000, TTL, 1);
        Cost large = hold(locks, server, 100_000, TTL, 3);
        return Map.of(
                Metric.LOST,
                small.lost + large.lost,
                Metric.ADDED_THREADS,
                large.threads,
                Metric.HEAP_PER_LOCK,
                large.heap,
                Metric.HEAP_GROWTH,
                large.heap / small.heap,
                Metric.TIME_GROWTH,
                large.time / small.time,
                Metric.RENEWAL_GROWTH,
                large.renewalCpu / small.renewalCpu);
    }

    private static Cost hold(RedisLockOperations locks, RedisServerCommands server, int count, Duration ttl, int ttls)
            throws Exception {
        Lease[] leases = new Lease[count];
        double keysBefore = keys(server);
        double heapBefore = liveHeap();
        int threadsBefore = ManagementFactory.getThreadMXBean().getThreadCount();
        double time =
                forEach(count, i -> leases[i] = locks.lock("held:" + i).ttl(ttl).acquire());
        double heap = liveHeap() - heapBefore;

        long cpuBefore = Worker.cpuNanos();
        Thread.sleep(ttl.toMillis() * ttls);
        double cpu = (double) (Worker.cpuNanos() - cpuBefore) / ttls;
        int threads = ManagementFactory.getThreadMXBean().getThreadCount() - threadsBefore;
        double missing = count - (keys(server) - keysBefore);

        long start = System.nanoTime();
        double reported = closeAndCountLost(leases);
        time += (double) (System.nanoTime() - start);
        return new Cost(Math.max(missing, reported), threads, heap / count, time / count, cpu / count);
    }
}
