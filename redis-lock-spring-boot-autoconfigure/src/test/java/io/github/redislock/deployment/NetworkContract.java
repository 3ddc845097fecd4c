package io.github.redislock.deployment;

import static io.github.redislock.contract.Waits.eventually;
import static io.github.redislock.contract.Waits.throughout;
import static io.github.redislock.contract.Waits.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.redislock.Lease;
import io.github.redislock.LockUnavailableException;
import io.github.redislock.RedisLockSettings;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.contract.Scenario;
import io.github.redislock.fixtures.Impostor;
import io.github.redislock.fixtures.Proxy;
import io.github.redislock.fixtures.RedisServer;
import io.github.redislock.internal.link.RedisLink;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/** A working socket is kept until its successor is ready, and every socket has a heartbeat. */
interface NetworkContract extends OnOneClient {

    @Scenario
    default void aRoundTripOfMoreThanHalfTheTimeoutIsSlowButWorks() {
        RedisServer redis = managed(RedisServer.start());
        Proxy network = managed(Proxy.to(redis.port()));
        RedisLockTemplate locks = connected(network.port());

        network.delay(ofMillis(1100));

        for (int round = 0; round < 3; round++) {
            assertLocksOn(redis, locks, "name" + round);
        }
        network.delay(Duration.ZERO);
    }

    @Scenario
    default void aNewInstanceConnectsOverSuchALink() {
        assumeTrue(client().hasOwnHandshake());
        RedisServer redis = managed(RedisServer.start());
        Proxy network = managed(Proxy.to(redis.port()));
        network.delay(ofMillis(1100));

        RedisLockTemplate locks = template(managed(client().to(network.port())), RedisLockSettings.builder());

        locks.lock("name").waitUpTo(ofMinutes(1)).run(Lease::ensureHeld);
        assertThat(redis.info("cmdstat_set")).isNotEmpty();
    }

    @Scenario
    default void aStallCostsNoLockWhenThereIsNoRoomForAnotherConnection() throws Exception {
        RedisServer redis = managed(RedisServer.start());
        Proxy network = managed(Proxy.to(redis.port()));
        RedisLockTemplate locks = connected(network.port());
        Lease held = locks.lock("held").ttl(ofSeconds(6)).acquire();
        network.refuse(true);

        network.freeze();
        // Long enough for a heartbeat to go unanswered for more than half the timeout.
        Thread.sleep(client() == Client.WRAPPED_JEDIS ? 1400 : 2400);
        network.resume();

        throughout(ofSeconds(6), () -> assertThat(held.isHeld()).isTrue());
    }

    @Scenario
    default void aFirewallFindsNoIdleFlowToDrop() throws Exception {
        assumeTrue(client().hasOwnHandshake(), "The application's own connections are idle");
        RedisServer primary = managed(RedisServer.start());
        RedisServer replica = managed(RedisServer.startReplicaOf(primary.port()));
        Proxy network = managed(Proxy.to(primary.port()));
        RedisLockTemplate locks = connected(network.port());

        Thread.sleep(6000);

        assertThat(network.blackholeIdle(ofSeconds(5))).isZero();
        assertThat(locks.lock("name")
                        .tryRun(lease ->
                                assertThat(replica.command("GET", "lock:name")).isNotNull()))
                .isTrue();
    }

    @Scenario
    default void aHalfOpenSubscriptionIsReplacedThoughTheOtherSocketsWork() {
        assumeTrue(client() != Client.WRAPPED_LETTUCE, "Spring Data cannot ping a subscription");
        RedisServer redis = managed(RedisServer.start());
        Impostor front = managed(new Impostor(redis.port()));
        RedisLink link = managed(new RedisLink(managed(client().to(front.port())), RedisLockSettings.defaults()));
        AtomicBoolean heard = new AtomicBoolean();
        link.subscribe("channel".getBytes(UTF_8), message -> heard.set(true), () -> {});
        link.start();
        until("it has subscribed", link::isSubscribed);

        front.silenceSubscribers();

        until("a message arrives", () -> redis.command("PUBLISH", "channel", "hello") != null && heard.get());
    }

    @Scenario
    default void anIdleInstanceFollowsAFailoverByHostName() {
        assumeTrue(client() != Client.WRAPPED_JEDIS, "The application's pool keeps its sockets");
        RedisServer old = managed(RedisServer.start());
        RedisServer next = managed(RedisServer.start());
        Proxy hostName = managed(Proxy.to(old.port()));
        // The calls below get one try, and on a busy machine their classes may take seconds to load.
        RedisLockTemplate locks = template(
                managed(client().to(hostName.port())),
                RedisLockSettings.builder().commandTimeout(ofMinutes(1)));
        assertLocksOn(old, locks, "warm-up");

        hostName.retarget(next.port());
        old.command("REPLICAOF", RedisServer.HOST, "" + next.port());

        until(
                "it has reconnected unasked",
                () -> !next.info("cmdstat_subscribe").isEmpty());
        assertThat(locks.lock("name")
                        .tryRun(lease ->
                                assertThat(next.command("GET", "lock:name")).isNotNull()))
                .isTrue();
        assertThat(locks.tryLock("bare", "id", ofMinutes(1))).isTrue();
    }

    @Scenario
    default void aFailureNamesTheServer() {
        assumeTrue(client().hasOwnHandshake());
        int port = RedisServer.freePort();
        RedisLockTemplate locks = template(managed(client().to(port)), RedisLockSettings.builder());

        eventually(() -> assertThatThrownBy(() -> locks.tryAcquire("name"))
                .isInstanceOf(LockUnavailableException.class)
                .hasMessageContaining(RedisServer.HOST + ":" + port));
    }
}
