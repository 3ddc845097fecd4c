package io.github.redislock.deployment;

import static io.github.redislock.contract.Waits.eventually;
import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.throughout;
import static io.github.redislock.contract.Waits.until;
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
import io.github.redislock.contract.Task;
import io.github.redislock.contract.Waits;
import io.github.redislock.fixtures.Impostor;
import io.github.redislock.fixtures.Proxy;
import io.github.redislock.fixtures.RedisServer;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** What is known of a server's replicas and refusals is probed, not matched by its wording, and is probed again later. */
interface ReplicaContract extends OnOneClient {

    String PLACEHOLDER =
            "role:master\r\nconnected_slaves:1\r\nslave0:ip=0.0.0.0,port=0,state=online,offset=0,lag=0\r\n";

    String NO_REPLICA = "role:master\r\nconnected_slaves:0\r\n";

    @Scenario
    default void acknowledgementResumesOnceWaitIsAllowedAgain() {
        Replicated servers = new Replicated(this);
        RedisLockTemplate locks = connected(servers.front.port());
        servers.front.refuse("WAIT", "ERR not today");
        assertLocksOn(servers.primary, locks, "unacknowledged");

        servers.front.allow("WAIT");

        servers.awaitAcknowledgement(this, locks);
    }

    @Scenario
    default void aReplicaThatInfoDoesNotListAcknowledges() {
        Replicated servers = new Replicated(this);
        servers.front.answer("INFO", "role:master\r\n");

        servers.assertAcknowledges(this);
    }

    @Scenario
    default void aReplicaThatInfoDeniesAcknowledges() {
        Replicated servers = new Replicated(this);
        servers.front.answer("INFO", NO_REPLICA);

        servers.awaitAcknowledgement(this, connected(servers.front.port()));
    }

    @Scenario
    default void aReplicaIsFoundThoughInfoIsThatOfAServerThatNeverHadOne() {
        Replicated servers = new Replicated(this);
        servers.front.answer("INFO", NO_REPLICA + "repl_backlog_active:0\r\n");
        RedisLockTemplate locks = connected(servers.front.port());

        until("it has noticed the replica", () -> servers.front.received("WAIT", "1") > 0);

        servers.awaitAcknowledgement(this, locks);
    }

    @Scenario
    default void theBacklogGivesAwayAReplicaThatIsAlwaysBehind() throws Exception {
        Replicated servers = new Replicated(this);
        servers.front.answer("INFO", NO_REPLICA + "repl_backlog_active:1\r\n");
        // As on a busy server, where a WAIT that does not wait finds every replica behind.
        servers.front.answer("WAIT", "0", 0);
        RedisLockTemplate locks = connected(servers.front.port());

        // For this long, a new instance assumes a replica wherever there is a backlog.
        Thread.sleep(3000);

        servers.awaitAcknowledgement(this, locks);
    }

    @Scenario
    default void aPlainServerIsNotProbedWhetherItRefusesWaitOrNot() {
        RedisServer redis = managed(RedisServer.start());
        List<Impostor> fronts = List.of(
                managed(new Impostor(redis.port())),
                managed(new Impostor(redis.port())).refuse("WAIT", "ERR not today"));
        fronts.forEach(front -> connected(front.port()));

        for (Impostor front : fronts) {
            until("three heartbeats have passed", () -> front.received("INFO", "replication") >= 3);
            assertThat(front.received("WAIT", "1")).isZero();
        }
    }

    @Scenario
    default void aReplicaBehindAPlaceholderAcknowledges() {
        Replicated servers = new Replicated(this);
        servers.front.answer("INFO", PLACEHOLDER);

        servers.assertAcknowledges(this);
    }

    @Scenario
    default void aReplicaAcknowledgesThoughInfoIsRefusedInUnknownWords() {
        Replicated servers = new Replicated(this);
        servers.front.refuse("INFO", "invalid request");

        servers.assertAcknowledges(this);
    }

    @Scenario
    default void aPlaceholderAloneIsNoReplica() {
        RedisServer redis = managed(RedisServer.start());
        Impostor front = managed(new Impostor(redis.port())).answer("INFO", PLACEHOLDER);

        assertLocksOn(redis, connected(front.port()), "name");
    }

    @Scenario
    default void aClientThatOnlyListensToReplicationIsNoReplica() throws Exception {
        RedisServer redis = managed(RedisServer.start());
        RedisLockTemplate locks = connected(redis.port());
        Lease held = locks.lock("held").ttl(ofSeconds(4)).acquire();

        // What redis-cli --replica sends.
        managed(redis.connect()).send("SYNC");
        until("it is listed", () -> redis.info("slave0").contains("state=online"));

        throughout(ofSeconds(6), () -> assertThat(held.isHeld()).isTrue());
        assertLocksOn(redis, locks, "name");
        assertLocksOn(redis, connected(redis.port()), "name");
    }

    @Scenario
    default void aReplicaThatLagsAcknowledgesWhileOthersWrite() throws Exception {
        Replicated servers = new Replicated(this);
        RedisLockTemplate locks = connected(servers.primary.port());
        servers.replication.delay(ofMillis(600));

        Task<Object> locking = Task.start(() -> {
            assertLocksOn(servers.replica, locks, "name");
            return null;
        });
        until("it has locked", () -> servers.primary.command("INCR", "other") != null && locking.isDone());

        result(locking);
    }

    @Scenario
    default void aWriteAndItsWaitDoNotWaitForTheBatchBefore() {
        assumeTrue(client() != Client.WRAPPED_LETTUCE, "It has one socket for WAIT");
        Replicated servers = new Replicated(this);
        RedisLockTemplate locks = template(
                managed(client().to(servers.primary.port())),
                RedisLockSettings.builder().commandTimeout(ofMinutes(1)));
        assertLocksOn(servers.replica, locks, "warm-up");
        servers.replication.freeze();

        var first = locks.lock("first").waitUpTo(ofMinutes(1)).acquireAsync();
        until("one WAIT blocks", () -> servers.primary.info("blocked_clients").equals("1"));
        var second = locks.lock("second").waitUpTo(ofMinutes(1)).acquireAsync();
        until("two do", () -> servers.primary.info("blocked_clients").equals("2"));

        servers.replication.resume();
        assertThat(List.of(first, second)).allSatisfy(lease -> assertThat(lease).succeedsWithin(Waits.PATIENCE));
    }

    @Scenario
    default void refusalsInUnknownWordsCostNeitherLocksNorAStreamOfConnections() throws Exception {
        Replicated servers = new Replicated(this);
        Stream.of("WAIT", "INFO", "SUBSCRIBE").forEach(name -> servers.front.refuse(name, "unsupported command"));
        Proxy counter = managed(Proxy.to(servers.front.port()));
        RedisLockTemplate locks = connected(counter.port());
        int before = counter.accepted();

        throughout(ofSeconds(6), () -> assertThat(counter.accepted() - before).isLessThan(10));

        assertLocksOn(servers.primary, locks, "name");
    }

    /** A primary behind an impostor, and its replica behind a link that can be slowed down. */
    final class Replicated {

        final RedisServer primary;
        final Impostor front;
        final Proxy replication;
        final RedisServer replica;

        Replicated(OnOneClient test) {
            primary = test.managed(RedisServer.start());
            front = test.managed(new Impostor(primary.port()));
            replication = test.managed(Proxy.to(primary.port()));
            replica = test.managed(RedisServer.startReplicaOf(replication.port()));
        }

        void assertAcknowledges(OnOneClient test) {
            until("it acknowledges", () -> primary.info("slave0").contains("state=online"));
            RedisLockTemplate locks = test.connected(front.port());
            replication.freeze();
            assertThatThrownBy(() -> locks.tryAcquire("stalled")).isInstanceOf(LockUnavailableException.class);
            replication.resume();
            test.assertLocksOn(replica, locks, "name");
        }

        /** Waits until a lock is on the replica when it is granted, though replication is slow. */
        void awaitAcknowledgement(OnOneClient test, RedisLockTemplate locks) {
            replication.delay(ofMillis(200));
            AtomicInteger names = new AtomicInteger();
            eventually(() -> test.assertLocksOn(replica, locks, "name" + names.incrementAndGet()));
        }
    }
}
