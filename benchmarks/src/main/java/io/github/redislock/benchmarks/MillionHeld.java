package io.github.redislock.benchmarks;

import io.github.redislock.Lease;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import org.springframework.data.redis.connection.RedisServerCommands;

/** 1,000,000 locks held for three ttls. */
final class MillionHeld extends Scale {
    private static final int LOCKS = 1_000_000;
    private static final Duration TTL = Duration.ofSeconds(30);

    @Override
    public int heap() {
        return 1536;
    }

    @Override
    public Map<Metric, Double> run(Round round) throws Exception {
        RedisServerCommands server = server(round);
        double heapBefore = liveHeap();
        Lease[] leases = acquire(locks(round, 0), LOCKS, TTL);
        double renewals = -calls(server, "pexpire");
        double commands = -calls(server, "evalsha");
        Thread.sleep(TTL.toMillis() * 3);
        renewals += calls(server, "pexpire");
        commands += calls(server, "evalsha");
        double heap = liveHeap() - heapBefore;
        return Map.of(
                Metric.LOST, closeAndCountLost(leases),
                Metric.HEAP_PER_LOCK, heap / LOCKS,
                Metric.RENEWALS_PER_COMMAND, renewals / commands);
    }

    private static double calls(RedisServerCommands server, String command) {
        String stat = Objects.requireNonNull(server.info("commandstats")).getProperty("cmdstat_" + command, "calls=0,");
        return Double.parseDouble(stat.substring("calls=".length(), stat.indexOf(',')));
    }
}
