package io.github.redislock.benchmarks;

import io.github.redislock.Lease;
import io.github.redislock.RedisLockOperations;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.springframework.data.redis.connection.RedisServerCommands;

/** 100,000 callers wait for different names, while their instance keeps a short lock and takes free ones. */
final class CrowdOfWaiters extends Scale {
    private static final int WAITERS = 100_000;
    private static final Duration WATCH = Duration.ofSeconds(25);

    @Override
    public Map<Metric, Double> run(Round round) throws Exception {
        RedisLockOperations waiting = locks(round, 0);
        RedisServerCommands server = server(round);
        Lease[] held = acquire(locks(round, 1), WAITERS, Duration.ofSeconds(30));
        Lease brief = waiting.lock("brief").ttl(Duration.ofSeconds(2)).acquire();
        List<CompletableFuture<Boolean>> served = IntStream.range(0, WAITERS)
                .mapToObj(i -> waiting.lock("held:" + i)
                        .waitUpTo(Duration.ofMinutes(2))
                        .executeAsync(lease -> CompletableFuture.completedFuture(true))
                        .exceptionally(failure -> false))
                .toList();
        Thread.sleep(5000);

        double cpu = -cpuSeconds(server);
        long start = System.nanoTime();
        int refused = 0;
        for (int i = 0; System.nanoTime() - start < WATCH.toNanos(); i++) {
            refused += takes(waiting, "free:" + i) ? 0 : 1;
            Thread.sleep(50);
        }
        double cores = (cpu + cpuSeconds(server)) * 1e9 / (double) (System.nanoTime() - start);

        start = System.nanoTime();
        double lost = closeAndCountLost(held);
        long unserved = served.stream().filter(future -> !future.join()).count();
        return Map.of(
                Metric.SERVING_TIME,
                (System.nanoTime() - start) / 1e6,
                Metric.UNSERVED,
                (double) unserved,
                Metric.FREE_NAMES_REFUSED,
                (double) refused,
                Metric.LOST,
                lost + closeAndCountLost(brief),
                Metric.REDIS_CORES,
                cores);
    }

    private static double cpuSeconds(RedisServerCommands server) {
        return info(server, "used_cpu_sys") + info(server, "used_cpu_user");
    }
}
