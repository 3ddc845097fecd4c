package io.github.redislock.faultrun.fault;

import io.github.redislock.faultrun.worker.Route.Topology;
import io.github.redislock.fixtures.RedisCluster;
import io.github.redislock.fixtures.RedisServer;
import java.util.ArrayList;
import java.util.List;

/** Three primaries with a replica each. */
final class Cluster extends Replicated {
    private final RedisCluster cluster = RedisCluster.start();

    @Override
    public Topology topology() {
        return Topology.CLUSTER;
    }

    @Override
    public List<RedisServer> all() {
        return cluster.nodes();
    }

    @Override
    public List<RedisServer> entries() {
        return all();
    }

    @Override
    public List<RedisServer> primaries() {
        return cluster.primaries();
    }

    @Override
    public RedisServer primaryOf(String key) {
        return cluster.primaryOf(key);
    }

    @Override
    RedisServer replicaOf(RedisServer primary) {
        return cluster.partnerOf(primary);
    }

    @Override
    void orderFailover(RedisServer primary) {
        cluster.failover(primary);
    }

    @Override
    void forceFailover(RedisServer replica) {
        replica.command("CLUSTER", "FAILOVER", "FORCE");
    }

    @Override
    void heal(RedisServer promoted) {
        cluster.awaitPrimary(promoted);
        cluster.heal();
    }

    /** Moves the key's slot to another primary, and lingers with none and then with one of its keys moved. */
    void reshard(Fault fault, String key) {
        int slot = cluster.slotOf(key);
        List<RedisServer> others = new ArrayList<>(cluster.primaries());
        others.remove(cluster.primaryOf(slot));
        RedisServer to = others.get(Math.floorMod(fault.seed(), others.size()));
        cluster.beginMove(slot, to);
        Waits.sleep(fault.length().dividedBy(2));
        cluster.moveKey(slot, to);
        Waits.sleep(fault.length().dividedBy(2));
        cluster.finishMove(slot, to);
    }

    /** A replica, which is also a seed, is removed. It is empty at first, then a Cluster of its own, and then comes back. */
    void removeNode(Fault fault, String key) {
        RedisServer node = cluster.partnerOf(cluster.primaryOf(key));
        cluster.remove(node);
        Waits.sleep(fault.length().dividedBy(4));
        RedisCluster.serveAllSlots(node);
        Waits.sleep(fault.length());
        cluster.bringBack(node);
    }

    @Override
    public void close() {
        cluster.close();
    }
}
