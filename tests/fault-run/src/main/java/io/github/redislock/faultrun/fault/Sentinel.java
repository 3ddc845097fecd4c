package io.github.redislock.faultrun.fault;

import io.github.redislock.faultrun.worker.Route.Topology;
import io.github.redislock.fixtures.RedisServer;
import io.github.redislock.fixtures.SentinelGroup;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** A primary, its replica and three sentinels. */
final class Sentinel extends Replicated {
    private final SentinelGroup group = SentinelGroup.start();

    @Override
    public Topology topology() {
        return Topology.SENTINEL;
    }

    @Override
    public List<RedisServer> all() {
        return Stream.concat(group.servers().stream(), group.sentinels().stream())
                .toList();
    }

    @Override
    public List<RedisServer> entries() {
        return group.sentinels();
    }

    @Override
    public List<RedisServer> primaries() {
        return List.of(group.primary());
    }

    @Override
    public RedisServer primaryOf(String key) {
        return group.primary();
    }

    @Override
    RedisServer replicaOf(RedisServer primary) {
        return group.replica();
    }

    @Override
    void awaitCalm() {
        group.awaitReplicaKnown();
    }

    @Override
    void orderFailover(RedisServer primary) {
        forceFailover(group.replica());
    }

    @Override
    void forceFailover(RedisServer replica) {
        Waits.until("a failover is under way", () -> replica.info("role").equals("master") || acceptsOrder());
    }

    /**
     * One sentinel is cut off from the servers and its peers, but not from the workers, and goes on naming the old primary.
     * The new primary then stalls, which makes clients look for another.
     */
    void missFailover(Fault fault) {
        awaitCalm();
        RedisServer promoted = group.replica();
        RedisServer stale = group.sentinels().get(1 + Math.floorMod(fault.seed(), 2));
        group.cutOff(stale);
        forceFailover(promoted);
        Waits.until(promoted + " is promoted", () -> promoted.info("role").equals("master"));
        Waits.sleep(fault.length().dividedBy(2));
        promoted.freeze();
        // Shorter than the sentinels' patience.
        Waits.sleep(Duration.ofMillis(1500));
        promoted.thaw();
        group.rejoin(stale, promoted);
        heal(promoted);
    }

    private boolean acceptsOrder() {
        try {
            group.sentinels().get(0).command("SENTINEL", "FAILOVER", SentinelGroup.NAME);
            return true;
        } catch (IllegalStateException noGoodReplicaYet) {
            return false;
        }
    }

    @Override
    void heal(RedisServer promoted) {
        group.awaitPrimary(promoted);
        group.heal();
        Waits.until("the replica is listed", () -> promoted.info("slave0").contains("state=online"));
    }

    @Override
    public void close() {
        group.close();
    }
}
