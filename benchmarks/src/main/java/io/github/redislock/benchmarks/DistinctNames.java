package io.github.redislock.benchmarks;

import io.github.redislock.RedisLockOperations;
import java.util.Map;
import org.springframework.data.redis.connection.RedisServerCommands;

/** A million names, each locked and released once. */
final class DistinctNames extends Scale {

    @Override
    public Map<Metric, Double> run(Round round) throws Exception {
        RedisLockOperations locks = locks(round, 0);
        RedisServerCommands server = server(round);
        double memory = info(server, "used_memory");
        double keys = keys(server);
        double heap = liveHeap();
        forEach(1_000_000, i -> locks.run("once:" + i, lease -> {}));
        // Redis shrinks its tables and buffers in the background.
        Thread.sleep(2000);
        return Map.of(
                Metric.HEAP_LEFT, (liveHeap() - heap) / 1000,
                Metric.KEYS_LEFT, keys(server) - keys,
                Metric.REDIS_MEMORY_LEFT, (info(server, "used_memory") - memory) / 1000);
    }
}
