package io.github.redislock.benchmarks;

import io.github.redislock.Lease;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.fixtures.Proxy;
import java.time.Duration;
import java.util.Map;

/** Redis falls silent for 15 s while 50,000 locks are held, and all of their renewals fall due. */
final class Outage extends Scale {
    private static final Duration SILENCE = Duration.ofSeconds(15);

    @Override
    public int heap() {
        return 256;
    }

    @Override
    public Map<Metric, Double> run(Round round) throws Exception {
        // The proxy drops what it is sent. Holding it back would put that in the heap which is being measured.
        try (Proxy proxy = Proxy.to(round.address().port());
                RedisLockTemplate locks = through(proxy.port())) {
            Lease[] leases = acquire(locks, 50_000, Duration.ofSeconds(30));
            Thread.sleep(15_000);
            double calm = liveHeap();
            double most = 0;
            proxy.refuse(true);
            proxy.blackholeExisting();
            for (long start = System.nanoTime(); System.nanoTime() - start < SILENCE.toNanos(); ) {
                Thread.sleep(500);
                most = Math.max(most, liveHeap());
            }
            proxy.refuse(false);
            // Until every lease has needed a renewal from after the outage.
            Thread.sleep(16_000);
            return Map.of(Metric.LOST, closeAndCountLost(leases), Metric.OUTAGE_HEAP_GROWTH, most / calm);
        }
    }
}
