package io.github.redislock.faultrun.fault;

import io.github.redislock.faultrun.worker.Route.Topology;
import io.github.redislock.fixtures.RedisServer;
import io.github.redislock.fixtures.SentinelGroup;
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
