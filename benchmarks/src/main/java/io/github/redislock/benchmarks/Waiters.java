package io.github.redislock.benchmarks;

import io.github.redislock.Lease;
import io.github.redislock.RedisLockOperations;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.springframework.data.redis.connection.RedisServerCommands;

/** Async callers wait for names that another instance holds, and are then served; first a hundredth of them. */
final class Waiters extends Scale {

    private record Cost(double unserved, double millis, double connections, double commands) {}

    private final int waiters;
    private final int names;

    Waiters(int waiters, int names) {
        this.waiters = waiters;
        this.names = names;
    }

    @Override
    public Map<Metric, Double> run(Round round) throws Exception {
        RedisServerCommands server = server(round);
        Cost few = serve(round, server, waiters / 100);
        Cost many = serve(round, server, waiters);
        return Map.of(
                Metric.UNSERVED,
                few.unserved + many.unserved,
                Metric.SERVING_TIME,
                many.millis,
                Metric.ADDED_CONNECTIONS,
                many.connections - few.connections,
                Metric.TRAFFIC_GROWTH,
                many.commands / few.commands);
    }

    private Cost serve(Round round, RedisServerCommands server, int count) throws Exception {
        RedisLockOperations waiting = locks(round, 0);
        RedisLockOperations holding = locks(round, 1);
        Exclusion exclusion = new Exclusion(names);
        Lease[] held = new Lease[Math.min(names, count)];
        forEach(held.length, key -> {
            held[key] = holding.acquire("awaited:" + key);
            exclusion.enter(key, Mode.EXCLUSIVE);
        });
        List<CompletableFuture<Boolean>> served = IntStream.range(0, count)
                .mapToObj(i -> await(waiting, i % names, exclusion))
                .toList();

        Thread.sleep(1000);
        double commands = -info(server, "total_commands_processed");
        Thread.sleep(2000);
        commands += info(server, "total_commands_processed");
        double connections = info(server, "connected_clients");

        long start = System.nanoTime();
        forEach(held.length, key -> {
            exclusion.leave(key, Mode.EXCLUSIVE);
            held[key].close();
        });
        long unserved = served.stream().filter(future -> !future.join()).count();
        exclusion.verify();
        return new Cost((double) unserved, (System.nanoTime() - start) / 1e6, connections, commands);
    }

    private static CompletableFuture<Boolean> await(RedisLockOperations locks, int key, Exclusion exclusion) {
        return locks.lock("awaited:" + key)
                .waitUpTo(Duration.ofMinutes(1))
                .executeAsync(lease -> {
                    exclusion.enter(key, Mode.EXCLUSIVE);
                    exclusion.leave(key, Mode.EXCLUSIVE);
                    return CompletableFuture.completedFuture(true);
                })
                .exceptionally(failure -> false);
    }
}
