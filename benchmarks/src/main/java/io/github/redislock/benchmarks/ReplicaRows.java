package io.github.redislock.benchmarks;

import static io.github.redislock.benchmarks.Figure.better;
import static io.github.redislock.benchmarks.Figure.compared;
import static io.github.redislock.benchmarks.Figure.shown;
import static io.github.redislock.benchmarks.Metric.RATE;
import static io.github.redislock.benchmarks.Mode.EXCLUSIVE;
import static io.github.redislock.benchmarks.Subject.OURS;
import static io.github.redislock.benchmarks.Subject.OURS_JEDIS;
import static io.github.redislock.benchmarks.Subject.REDISSON;
import static io.github.redislock.benchmarks.Subject.REDISSON_FAIR;

import java.util.List;

/** Locks that a replica acknowledges, across a network. Only Redisson gives the same promise. */
final class ReplicaRows {
    private ReplicaRows() {}

    static List<Row> all() {
        List<Subject> contenders = List.of(OURS, REDISSON, REDISSON_FAIR);
        return List.of(
                own("replica", "With a replica", Topology.REPLICA, OURS, 1),
                own("replica", "With a replica", Topology.REPLICA, OURS, 8),
                own("replica", "With a replica", Topology.REPLICA, OURS, 64),
                new Row(
                        "replica-one-key",
                        "With a replica, 4 x 8 threads, one key, 1 ms hold, network",
                        Load.contended(EXCLUSIVE, 4, 8, Keys.shared(1), 1, 0).on(Topology.REPLICA),
                        contenders,
                        better(RATE, 2.9),
                        compared(Metric.P99_WAIT)),
                new Row(
                        "replica-hand-off",
                        "With a replica, 8 x 1 thread, one key, 1 ms hold, 2 ms pause, network",
                        Load.contended(EXCLUSIVE, 8, 1, Keys.shared(1), 1, 2).on(Topology.REPLICA),
                        contenders,
                        better(RATE, 1),
                        better(Metric.P99_WAIT, 1)),
                own("sentinel", "On Sentinel", Topology.SENTINEL, OURS, 8),
                own("sentinel", "On Sentinel", Topology.SENTINEL, OURS, 64),
                own("cluster", "On a Cluster of three primaries with replicas", Topology.CLUSTER, OURS, 8),
                own("cluster", "On a Cluster of three primaries with replicas", Topology.CLUSTER, OURS, 64),
                own("jedis-replica", "On Jedis, with a replica", Topology.REPLICA, OURS_JEDIS, 8),
                own("jedis-replica", "On Jedis, with a replica", Topology.REPLICA, OURS_JEDIS, 64));
    }

    private static Row own(String name, String title, Topology topology, Subject ours, int threads) {
        Figure rate = better(RATE, threads < 64 ? 1.1 : 4);
        return new Row(
                name + "-" + threads,
                title + (threads == 1 ? ", 1 thread" : ", " + threads + " threads, own keys") + ", network",
                threads == 1 ? new SingleCall(EXCLUSIVE, topology) : Load.ownKeys(EXCLUSIVE, topology, threads),
                List.of(ours, REDISSON),
                // The count shows that both sides do wait for the replica.
                threads == 1 ? List.of(rate) : List.of(rate, shown(Metric.WAIT_COMMANDS)));
    }
}
