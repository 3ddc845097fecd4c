package io.github.redislock.database.ledger;

import static org.awaitility.Awaitility.await;

import io.github.redislock.fixtures.ChildJvm;
import io.github.redislock.fixtures.RedisServer;
import java.time.Duration;

/** The faults that no Redis lock survives. Each returns once it is over. */
enum RedisFault {
    FLUSH,
    RESTART_WITHOUT_PERSISTENCE,
    EVICTION,
    UNACKNOWLEDGED_FAILOVER,
    HOLDER_STOPPED_PAST_ITS_LEASE;

    static final Duration TTL = Duration.ofMillis(400);

    void strike(RedisServer primary, RedisServer replica, ChildJvm teller) throws InterruptedException {
        switch (this) {
            case FLUSH -> primary.command("FLUSHALL");
            case RESTART_WITHOUT_PERSISTENCE -> {
                primary.kill();
                primary.restart();
            }
            case EVICTION -> {
                primary.command("CONFIG", "SET", "maxmemory-policy", "volatile-lru");
                primary.command("CONFIG", "SET", "maxmemory", "1");
                primary.command("CONFIG", "SET", "maxmemory", "0");
            }
            case UNACKNOWLEDGED_FAILOVER -> {
                follow(replica, primary);
                replica.command("REPLICAOF", "NO", "ONE");
                Thread.sleep(100);
                // The address then serves what the promoted replica has, as behind a managed endpoint.
                follow(primary, replica);
                primary.command("REPLICAOF", "NO", "ONE");
                primary.command("CLIENT", "KILL", "TYPE", "normal");
            }
            case HOLDER_STOPPED_PAST_ITS_LEASE -> {
                teller.freeze();
                Thread.sleep(TTL.toMillis() * 3 / 2);
                teller.thaw();
            }
        }
    }

    private static void follow(RedisServer follower, RedisServer leader) {
        follower.command("REPLICAOF", RedisServer.HOST, Integer.toString(leader.port()));
        await().pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofMinutes(1))
                .until(() -> follower.info("master_link_status").equals("up"));
    }
}
