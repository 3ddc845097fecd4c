package io.github.redislock.deployment;

import static io.github.redislock.contract.Waits.eventually;
import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.throughout;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.redislock.Lease;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.contract.Scenario;
import io.github.redislock.fixtures.Proxy;
import io.github.redislock.fixtures.RedisCluster;
import io.github.redislock.fixtures.RedisServer;
import io.github.redislock.fixtures.SentinelGroup;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;

/** One sentinel or one node is never believed against a newer or a wider view. */
interface StaleViewContract extends OnOneClient {

    @Scenario
    default void aHeldLockOutlivesAFailoverFromALivePrimary() {
        assumeTrue(client().showsSentinels());
        SentinelGroup group = managed(SentinelGroup.start());
        RedisLockTemplate locks = connected(managed(client().to(group)));
        Lease held = locks.acquire("held");

        RedisServer promoted = group.failover();

        eventually(() -> assertLocksOn(promoted, locks, "next"));
        FailoverTest.assertOutlived(held, promoted);
    }

    @Scenario
    default void aSentinelThatMissedAFailoverDoesNotLeadBack() throws Exception {
        assumeTrue(client().showsSentinels());
        RedisServer old = managed(RedisServer.start());
        RedisServer promoted = managed(RedisServer.start());
        List<Proxy> sentinels = Stream.of(
                        SentinelGroup.loneSentinel(old, 0),
                        SentinelGroup.loneSentinel(promoted, 1),
                        SentinelGroup.loneSentinel(promoted, 1))
                .map(sentinel -> managed(Proxy.to(managed(sentinel).port())))
                .toList();
        RedisSentinelConfiguration group = new RedisSentinelConfiguration().master(SentinelGroup.NAME);
        sentinels.forEach(sentinel -> group.sentinel(RedisServer.HOST, sentinel.port()));
        RedisLockTemplate locks = connected(managed(client().to(group)));
        assertLocksOn(promoted, locks, "name");

        // Only the stale one is still in reach when the new primary stalls.
        sentinels.subList(1, 3).forEach(Proxy::close);
        promoted.freeze();
        var waiting = locks.lock("waiting").waitUpTo(ofMinutes(1)).acquireAsync();
        throughout(ofSeconds(4), () -> assertThat(waiting).isNotDone());
        promoted.thaw();

        result(waiting).close();
        assertLocksOn(promoted, locks, "name");
        eventually(() -> assertThatNoException().isThrownBy(() -> locks.tryLock("bare", "id", ofMinutes(1))));
        assertThat(promoted.command("GET", "lock:bare")).isEqualTo("id");
        assertThat(old.info("cmdstat_set")).isEmpty();
    }

    /** As an old DNS answer does, or a stale sentinel behind a wrapped factory. */
    @Scenario
    default void anAddressThatLeadsBackToTheReplacedPrimaryIsNotBelieved() throws Exception {
        assumeTrue(client() != Client.WRAPPED_JEDIS, "The application's pool opens sockets that the link cannot check");
        RedisServer old = managed(RedisServer.start());
        RedisServer promoted = managed(RedisServer.startReplicaOf(old.port()));
        promoted.command("REPLICAOF", "NO", "ONE");
        Proxy address = managed(Proxy.to(promoted.port()));
        RedisLockTemplate locks = connected(address.port());

        address.retarget(old.port());
        address.cut();
        var waiting = locks.lock("name").waitUpTo(ofMinutes(1)).acquireAsync();

        throughout(ofSeconds(2), () -> assertThat(waiting).isNotDone());
        assertThat(old.command("DBSIZE")).isEqualTo(0L);
        address.retarget(promoted.port());
        address.cut();
        try (Lease lease = result(waiting)) {
            assertThat(promoted.command("GET", "lock:name")).isNotNull();
        }
    }

    @Scenario
    @Tag("wide")
    default void aSeedThatWasRemovedIsIgnoredWhetherEmptyOrReused() throws Exception {
        RedisCluster cluster = managed(RedisCluster.start());
        RedisServer home = cluster.primaryOf("lock:{a}");
        RedisServer seed = cluster.partnerOf(cluster.primaryOf("lock:{b}"));
        RedisLockTemplate running =
                connected(managed(client().to(new RedisClusterConfiguration(List.of(seed.address())))));
        List<String> seeds =
                List.of(seed.address(), home.address(), cluster.partnerOf(home).address());
        RedisConnectionFactory later = managed(client().to(new RedisClusterConfiguration(seeds)));

        cluster.remove(seed);
        throughout(ofSeconds(6), () -> assertLocksOn(home, running, "{a}"));

        RedisCluster.serveAllSlots(seed);
        throughout(ofSeconds(6), () -> assertLocksOn(home, running, "{a}"));
        assertLocksOn(home, connected(later), "{a}");
        assertThat(seed.info("cmdstat_set")).isEmpty();
    }
}
