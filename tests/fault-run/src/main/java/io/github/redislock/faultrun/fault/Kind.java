package io.github.redislock.faultrun.fault;

import io.github.redislock.faultrun.worker.Route.Topology;

/** The faults. {@code docs/maintainers/fault-run.md} describes each. */
public enum Kind {
    STOP_WORKER(Target.WORKER, 4),
    KILL_WORKER(Target.WORKER, 1),

    CUT(Target.LINK, 3),
    REFUSE(Target.LINK, 2),
    FREEZE(Target.LINK, 2),
    DELAY(Target.LINK, 3),
    DELAY_THEN_FREEZE(Target.LINK, 2),
    HOLD_REQUESTS(Target.LINK, 2),
    DROP_REPLIES(Target.LINK, 3),
    HALF_OPEN(Target.LINK, 1),

    FLUSH_SCRIPTS(Target.SERVER, 6),
    FREEZE_PRIMARY(Target.SERVER, 1),
    STALL_REPLICA(Target.REPLICATION, 2),
    CRASH_FAILOVER(Target.REPLICATION, 1),
    FORCED_FAILOVER(Target.REPLICATION, 2),
    ORDERED_FAILOVER(Target.REPLICATION, 1),
    HUNG_FAILOVER(Target.REPLICATION, 1),
    RESHARD(Target.SLOT, 10),
    SLOW_LINK(Target.LINK, 0),
    LAGGING_REPLICA(Target.REPLICATION, 0),
    SENTINEL_MISSES_FAILOVER(Target.SENTINEL, 0),
    REMOVED_NODE(Target.SLOT, 0);

    final Target target;

    /** How often it is drawn, against the others of its lane. A long fault has 0: see {@link #isLong}. */
    final int weight;

    Kind(Target target, int weight) {
        this.target = target;
        this.weight = weight;
    }

    /** Whether every lease must survive it. */
    public boolean isHarmless() {
        return this == FLUSH_SCRIPTS || this == RESHARD;
    }

    /** Whether a shard is without its replica for a while. */
    public boolean isFailover() {
        return name().endsWith("_FAILOVER") || this == REMOVED_NODE;
    }

    /** Whether it lasts several seconds, and so is not drawn but gets a round in its turn. */
    boolean isLong() {
        return weight == 0;
    }

    boolean fits(Topology topology) {
        return switch (target) {
            case REPLICATION -> topology != Topology.STANDALONE;
            case SENTINEL -> topology == Topology.SENTINEL;
            case SLOT -> topology == Topology.CLUSTER;
            default -> true;
        };
    }

    enum Target {
        WORKER,
        LINK,
        SERVER,
        REPLICATION,
        SENTINEL,
        SLOT
    }
}
