package io.github.redislock.deployment;

import static io.github.redislock.contract.Waits.eventually;
import static io.github.redislock.contract.Waits.until;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.github.redislock.Lease;
import io.github.redislock.LockUnavailableException;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.contract.Waits;
import io.github.redislock.fixtures.Proxy;
import io.github.redislock.fixtures.RedisCluster;
import io.github.redislock.fixtures.RedisServer;
import io.github.redislock.fixtures.SentinelGroup;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;

/** With default settings a held lock outlives a failover, and locking resumes within the default wait after it. */
@Tag("wide")
@ParameterizedClass
@EnumSource(names = {"LETTUCE", "JEDIS", "REDISSON"})
class FailoverTest extends Deployment {
    @Parameter
    Client client;

    @Test
    void sentinelsReplaceALivePrimaryAndThenADeadOne() {
        SentinelGroup group = managed(SentinelGroup.start());
        RedisLockTemplate locks = connected(managed(client.to(group)));

        Lease held = locks.acquire("held");
        RedisServer promoted = group.failover();
        // The old primary still takes writes, which would be lost.
        eventually(() -> assertLocksOn(promoted, locks, "next"));
        assertOutlived(held, promoted);
        group.heal();

        held = locks.acquire("held");
        until("the replica has it", () -> group.replica().command("GET", "lock:held") != null);
        RedisServer elected = group.killPrimary();
        assertLocksOn(elected, locks, "next");
        assertOutlived(held, elected);
    }

    @Test
    void aFailoverIsFollowedThoughTheSocketsToTheSentinelsAreHalfOpen() {
        SentinelGroup group = managed(SentinelGroup.start());
        List<Proxy> network = proxiesTo(group);
        RedisLockTemplate locks = through(network);
        network.forEach(Proxy::blackholeExisting);
        assertLocksOn(group.killPrimary(), locks, "next");
        network.forEach(Proxy::cut);
    }

    @Test
    void aPrimaryThatLostItsReplicaIsNotTrustedWhileTheSentinelsAreOutOfReach() {
        SentinelGroup group = managed(SentinelGroup.start());
        List<Proxy> network = proxiesTo(group);
        RedisLockTemplate locks = through(network);
        network.forEach(proxy -> proxy.refuse(true));
        network.forEach(Proxy::cut);
        // To the instance, this looks just like the replica's promotion.
        group.replica().kill();
        assertThatExceptionOfType(LockUnavailableException.class)
                .isThrownBy(() -> locks.lock("next").waitUpTo(ofSeconds(6)).acquire());
        network.forEach(proxy -> proxy.refuse(false));
        assertLocksOn(group.primary(), locks, "next");
    }

    @Test
    void aClusterReplacesALivePrimaryAndThenASilentOne() {
        RedisCluster cluster = managed(RedisCluster.start());
        RedisLockTemplate locks = connected(managed(client.to(cluster)));
        RedisServer first = cluster.primaryOf("lock:{a}held");
        assertThat(cluster.primaryOf("lock:{b}")).isNotEqualTo(first);

        Lease held = locks.acquire("{a}held");
        RedisServer second = cluster.failover(first);
        assertLocksOn(second, locks, "{a}next");
        assertOutlived(held, second);
        cluster.heal();

        held = locks.acquire("{a}held");
        until("the replica has it", () -> first.info("db0").startsWith("keys=1,"));
        Lease elsewhere = locks.lock("{b}held").ttl(ofMillis(1500)).acquire();
        second.freeze();
        CompletableFuture<Lease> stuck =
                locks.lock("{a}next").waitUpTo(ofMinutes(1)).acquireAsync();
        until("the replica takes over", () -> {
            assertThat(locks.lock("{b}").tryRun(lease -> {})).isTrue();
            return first.info("role").equals("master");
        });
        assertThat(stuck).succeedsWithin(Waits.PATIENCE).satisfies(lease -> assertOutlived(lease, first));
        assertOutlived(held, first);
        assertThat(elsewhere.isHeld()).isTrue();
        elsewhere.close();
        // Closing the application's own client would wait for the frozen node.
        second.kill();
    }

    @Test
    void halfOpenSocketsAreReplaced() {
        RedisServer redis = managed(RedisServer.start());
        Proxy network = managed(Proxy.to(redis.port()));
        RedisLockTemplate locks = connected(managed(client.to(network.port())));
        Lease held = locks.acquire("held");
        network.blackholeExisting();
        assertLocksOn(redis, locks, "next");
        assertOutlived(held, redis);
        network.cut();
    }

    private List<Proxy> proxiesTo(SentinelGroup group) {
        return group.sentinels().stream()
                .map(sentinel -> managed(Proxy.to(sentinel.port())))
                .toList();
    }

    private RedisLockTemplate through(List<Proxy> network) {
        RedisSentinelConfiguration sentinels = new RedisSentinelConfiguration().master(SentinelGroup.NAME);
        network.forEach(proxy -> sentinels.sentinel(RedisServer.HOST, proxy.port()));
        return connected(managed(client.to(sentinels)));
    }

    private static void assertLocksOn(RedisServer server, RedisLockTemplate locks, String name) {
        locks.run(
                name, lease -> assertThat(server.command("GET", "lock:" + name)).isNotNull());
    }

    static void assertOutlived(Lease lease, RedisServer primary) {
        assertThat(lease.isHeld()).isTrue();
        assertThat(primary.command("GET", "lock:" + lease.name())).isNotNull();
        lease.close();
        until("it is released", () -> primary.command("GET", "lock:" + lease.name()) == null);
    }
}
