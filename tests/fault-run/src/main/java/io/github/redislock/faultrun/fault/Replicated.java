package io.github.redislock.faultrun.fault;

import io.github.redislock.fixtures.RedisServer;
import java.time.Duration;

/** Servers whose every primary has exactly one replica, so that the replica that acknowledges is the one promoted. */
abstract sealed class Replicated implements Servers permits Sentinel, Cluster {

    abstract RedisServer replicaOf(RedisServer primary);

    /** Waits until the last failover can no longer disturb the next. */
    void awaitCalm() {}

    /** Asks for a failover from a primary that runs. */
    abstract void orderFailover(RedisServer primary);

    /** Asks for a failover from a dead primary, without waiting for its death to be noticed. */
    abstract void forceFailover(RedisServer replica);

    /** Waits until the promotion is known everywhere, and then makes the old primary a replica that is in sync. */
    abstract void heal(RedisServer promoted);

    /** Returns when the fault is over and the shard is whole. */
    final void inject(Fault fault, RedisServer primary) {
        RedisServer replica = replicaOf(primary);
        if (fault.kind().isFailover()) {
            awaitCalm();
        }
        switch (fault.kind()) {
            case STALL_REPLICA -> stalled(replica, fault.length(), () -> {});
            case LAGGING_REPLICA -> lag(replica, fault);
            case CRASH_FAILOVER -> crash(primary, replica, fault.length());
            case FORCED_FAILOVER -> {
                crash(primary, replica, fault.length());
                forceFailover(replica);
            }
            case ORDERED_FAILOVER -> {
                orderFailover(primary);
                Waits.sleep(fault.length());
            }
            case HUNG_FAILOVER -> {
                primary.freeze();
                awaitPromotion(replica);
                primary.thaw();
                Waits.sleep(fault.length());
            }
            default -> throw new IllegalArgumentException(fault + " is no fault of replication");
        }
        if (fault.kind().isFailover()) {
            awaitPromotion(replica);
            heal(replica);
        }
    }

    /** The replica applies what it is sent in bursts, each 350 to 700 ms late. */
    private static void lag(RedisServer replica, Fault fault) {
        Duration lag = Duration.ofMillis(350 + Math.floorMod(fault.seed(), 350));
        for (long left = fault.length().dividedBy(lag); left > 0; left--) {
            stalled(replica, lag, () -> {});
            Waits.sleep(Duration.ofMillis(10));
        }
    }

    /** Kills the primary so that its last writes never reach the replica. */
    private static void crash(RedisServer primary, RedisServer replica, Duration lag) {
        stalled(replica, lag, () -> {
            primary.kill();
            replica.command("CLIENT", "KILL", "TYPE", "master");
        });
    }

    /** A paused replica stays listed as online, but neither applies nor acknowledges what it is sent. */
    private static void stalled(RedisServer replica, Duration time, Runnable atTheEnd) {
        replica.command("CLIENT", "PAUSE", "60000", "WRITE");
        Waits.sleep(time);
        atTheEnd.run();
        replica.command("CLIENT", "UNPAUSE");
    }

    private static void awaitPromotion(RedisServer replica) {
        Waits.until(replica + " is promoted", () -> replica.info("role").equals("master"));
    }
}
