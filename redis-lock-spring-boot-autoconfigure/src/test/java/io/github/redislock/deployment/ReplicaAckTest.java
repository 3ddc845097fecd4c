package io.github.redislock.deployment;

import static io.github.redislock.contract.Waits.failure;
import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.until;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.redislock.Lease;
import io.github.redislock.LockLostException;
import io.github.redislock.LockUnavailableException;
import io.github.redislock.RedisLockSettings;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.ReplicaAck;
import io.github.redislock.contract.Waits;
import io.github.redislock.fixtures.Proxy;
import io.github.redislock.fixtures.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** The application names only the primary. Its replica is behind a link that the tests slow down or stall. */
class ReplicaAckTest {

    @Nested
    class Lettuce extends Cases {
        Lettuce() {
            super(Client.LETTUCE);
        }
    }

    @Nested
    @Tag("wide")
    class Jedis extends Cases {
        Jedis() {
            super(Client.JEDIS);
        }
    }

    @Nested
    @Tag("wide")
    class Redisson extends Cases {
        Redisson() {
            super(Client.REDISSON);
        }
    }

    @Nested
    @Tag("wide")
    class WrappedLettuce extends Cases {
        WrappedLettuce() {
            super(Client.WRAPPED_LETTUCE);
        }
    }

    abstract static class Cases extends Deployment {
        private final Client client;
        private final RedisServer primary = managed(RedisServer.start());
        private final Proxy replication = managed(Proxy.to(primary.port()));
        private final RedisServer replica = managed(RedisServer.startReplicaOf(replication.port()));

        Cases(Client client) {
            this.client = client;
        }

        @Test
        void anAcquireAndAHandOverAreOnTheReplicaWhenTheyReturn() throws Exception {
            RedisLockTemplate a = connected(factory());
            RedisLockTemplate b = connected(factory());
            replication.delay(ofMillis(150));
            try (Lease lease = a.acquire("first")) {
                assertThat(replica.command("GET", "lock:first"))
                        .isNotNull()
                        .isEqualTo(primary.command("GET", "lock:first"));
            }
            try (Lease lease = handOver(a, b, "second")) {
                assertThat(replica.command("GET", "lock:second"))
                        .isNotNull()
                        .isEqualTo(primary.command("GET", "lock:second"));
            }
        }

        @Test
        void withReplicationStalledAnAcquireFailsAndIsUndone() {
            RedisLockTemplate locks = connected(factory());
            replication.freeze();
            assertThatThrownBy(() -> locks.tryAcquire("name")).isInstanceOf(LockUnavailableException.class);
            until("the key is gone", () -> primary.command("DBSIZE").equals(0L));
            replication.resume();
            locks.run(
                    "name",
                    lease -> assertThat(replica.command("GET", "lock:name")).isNotNull());
        }

        @Test
        @Tag("wide")
        void withReplicationStalledAHandOverFailsAndIsUndone() {
            RedisLockTemplate a = connected(factory());
            RedisLockTemplate b = connected(factory());
            Lease first = a.acquire("name");
            CompletableFuture<Lease> next =
                    b.lock("name").waitUpTo(ofSeconds(2)).acquireAsync();
            replication.freeze();
            first.close();
            assertThat(failure(next)).isInstanceOf(LockUnavailableException.class);
            until("the key is gone", () -> primary.command("DBSIZE").equals(0L));
        }

        @Test
        @Tag("wide")
        void withReplicationStalledALeaseEndsBeforeItsKeyDoesOnTheReplica() {
            Lease lease = connected(factory()).lock("name").ttl(ofSeconds(2)).acquire();
            replication.freeze();
            until("the replica's copy has expired", () -> replica.command("GET", "lock:name") == null);
            assertThat(lease.isHeld()).isFalse();
            assertThatThrownBy(lease::close).isInstanceOf(LockLostException.class);
        }

        @Test
        void waitingForTheReplicaStallsNoOtherCall() throws Exception {
            RedisLockTemplate locks =
                    connected(factory(), RedisLockSettings.builder().commandTimeout(ofMinutes(1)));
            Lease other = locks.acquire("other");
            replication.freeze();
            CompletableFuture<Lease> waiting = locks.lock("name").acquireAsync();
            until("WAIT blocks", () -> primary.info("blocked_clients").equals("1"));
            other.close();
            assertThat(locks.holder("other")).isEmpty();
            assertThat(waiting).isNotDone();
            replication.resume();
            result(waiting).close();
        }

        @Test
        @Tag("wide")
        void autoGoesOnWithoutAReplicaAndACountDoesNot() {
            RedisLockTemplate auto = connected(factory());
            RedisLockTemplate one =
                    connected(factory(), RedisLockSettings.builder().replicaAck(ReplicaAck.of(1)));
            replica.kill();
            auto.run(
                    "name",
                    lease -> assertThat(primary.command("GET", "lock:name")).isNotNull());
            assertThatThrownBy(() -> one.tryAcquire("name")).isInstanceOf(LockUnavailableException.class);
        }

        @Test
        void aPrimaryWhoseReplicaWasJustPromotedIsNotTrustedAtOnceEvenByANewInstance() {
            RedisLockTemplate old = connected(factory());
            long start = System.nanoTime();
            replica.command("REPLICAOF", "NO", "ONE");
            replication.cut();
            until(
                    "the primary lists none",
                    () -> primary.info("connected_slaves").equals("0"));
            RedisLockTemplate started = template(factory(), RedisLockSettings.builder());
            List<CompletableFuture<Duration>> waits = Stream.of(old, started)
                    .map(locks -> locks.readLock("name")
                            .waitUpTo(Waits.PATIENCE)
                            .executeAsync(lease -> completedFuture(Waits.since(start))))
                    .toList();
            assertThat(waits).allSatisfy(wait -> assertThat(result(wait)).isGreaterThan(ofSeconds(3)));
        }

        @Test
        void offDoesNotWait() {
            replication.freeze();
            connected(factory(), RedisLockSettings.builder().replicaAck(ReplicaAck.OFF))
                    .run(
                            "name",
                            lease -> assertThat(replica.command("GET", "lock:name"))
                                    .isNull());
            assertThat(primary.info("cmdstat_wait")).isEmpty();
        }

        private RedisConnectionFactory factory() {
            return managed(client.to(primary.port()));
        }
    }
}
