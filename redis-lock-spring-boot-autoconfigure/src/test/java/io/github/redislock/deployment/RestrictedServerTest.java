package io.github.redislock.deployment;

import static io.github.redislock.contract.Waits.eventually;
import static io.github.redislock.contract.Waits.until;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.redislock.LockUnavailableException;
import io.github.redislock.RedisLockSettings;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.ReplicaAck;
import io.github.redislock.fixtures.RedisServer;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** What a managed service, a proxy or a narrow ACL refuses costs one warning, and only scripts are indispensable. */
class RestrictedServerTest {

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

    @ExtendWith(OutputCaptureExtension.class)
    abstract static class Cases extends Deployment {
        private final Client client;
        private final RedisServer redis = managed(RedisServer.start());
        private CapturedOutput output;

        Cases(Client client) {
            this.client = client;
        }

        @BeforeEach
        void addReplica(CapturedOutput output) {
            this.output = output;
            managed(RedisServer.startReplicaOf(redis.port()));
        }

        @Test
        void theLeastAclCostsNothing() throws Exception {
            lockWith(restricted());
            assertThat(warnings()).isEmpty();
            assertThat(LeastAcl.refusals(redis)).isEmpty();
        }

        @ParameterizedTest
        @CsvSource({
            "-info, refuses INFO",
            "-wait, refuses WAIT",
            "resetchannels, pub/sub channel",
            "-subscribe, pub/sub channel"
        })
        void aRefusalCostsOneWarning(String rule, String warning) throws Exception {
            lockWith(restricted(rule));
            eventually(() -> assertThat(warnings()).singleElement().asString().contains(warning));
        }

        @Test
        void commandsThatAreUnknownCountAsRefused() {
            RedisServer bare = managed(RedisServer.start(Stream.of("INFO", "WAIT", "CONFIG", "SCRIPT", "UNLINK")
                    .flatMap(name -> Stream.of("--rename-command", name, name + "-hidden"))
                    .toArray(String[]::new)));
            connected(managed(client.to(bare.port())))
                    .run(
                            "name",
                            lease ->
                                    assertThat(bare.command("GET", "lock:name")).isNotNull());

            eventually(() -> assertThat(warnings())
                    .satisfiesExactly(
                            info -> assertThat(info).contains("refuses INFO"),
                            wait -> assertThat(wait).contains("refuses WAIT")));
        }

        @Test
        void aCountOfReplicasFailsClosedWithoutWait() {
            RedisLockTemplate locks =
                    template(restricted("-wait"), RedisLockSettings.builder().replicaAck(ReplicaAck.of(1)));
            assertThatThrownBy(() -> locks.acquire("name")).isInstanceOf(LockUnavailableException.class);
            until("the key is gone", () -> redis.command("DBSIZE").equals(0L));
        }

        @Test
        void withoutScriptsAnAcquireFailsClearlyAndTakesNothing() {
            RedisLockTemplate locks = template(restricted("-eval", "-evalsha"), RedisLockSettings.builder());
            assertThatThrownBy(() -> locks.lock("name").waitUpTo(ofMinutes(10)).acquire())
                    .isInstanceOf(LockUnavailableException.class)
                    .hasMessageFindingMatch("(?i)script|eval");
            assertThat(redis.info("cmdstat_set")).isEmpty();
        }

        @Test
        void aPolicyThatCanEvictLocksIsWarnedOfOnce() {
            redis.command("CONFIG", "SET", "maxmemory-policy", "volatile-lru");
            connected(restricted());
            eventually(() -> assertThat(warnings()).singleElement().asString().contains("volatile-lru"));
        }

        // The other instance is unrestricted, so that all warnings come from one.
        private void lockWith(RedisConnectionFactory factory) throws Exception {
            RedisLockTemplate locks = connected(factory);
            RedisLockTemplate other = connected(managed(Client.LETTUCE.to(redis.port())));
            handOver(other, locks, "name").close();
            handOver(locks, other, "name").close();
            locks.semaphore("name", 2)
                    .run(lease -> assertThat(other.tryAcquire("name")).isEmpty());
        }

        private RedisConnectionFactory restricted(String... rules) {
            LeastAcl.apply(redis, rules);
            return managed(client.to(redis.port(), LeastAcl.USER, LeastAcl.PASSWORD));
        }

        private List<String> warnings() {
            return output.getAll()
                    .lines()
                    .filter(line -> line.contains("WARN") && line.contains("redislock"))
                    .toList();
        }
    }
}
