package io.github.redislock.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.contract.LockContract;
import io.github.redislock.fixtures.RedisServer;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** The contract on other servers than the one on PATH. Each is named by a variable, which {@code .ci/run} sets. */
@Tag("wide")
class ServerVersionsContractTest {

    /** With a replica and the least ACL, as {@code WAIT} and ACLs are what differs most between versions. */
    abstract static class OnVersion extends LockContract {
        private final RedisServer primary;

        OnVersion(String variable, String field, String version) {
            Path binary = Path.of(System.getenv(variable));
            primary = LeastAcl.apply(managed(RedisServer.start(binary)));
            managed(RedisServer.startReplicaOf(binary, primary.port()));
            assertThat(primary.info(field)).startsWith(version);
        }

        @Override
        protected RedisConnectionFactory connectionFactory() {
            return managed(Client.LETTUCE.to(primary.port(), LeastAcl.USER, LeastAcl.PASSWORD));
        }

        @Override
        protected RedisConnectionFactory storeFactory() {
            return managed(Client.LETTUCE.to(primary.port()));
        }

        @AfterAll
        void nothingWasRefused() {
            assertThat(LeastAcl.refusals(primary)).isEmpty();
        }
    }

    @Nested
    @EnabledIfEnvironmentVariable(named = "REDIS_6_SERVER", matches = ".+")
    class Redis6 extends OnVersion {
        Redis6() {
            super("REDIS_6_SERVER", "redis_version", "6.2.");
        }
    }

    @Nested
    @EnabledIfEnvironmentVariable(named = "REDIS_8_SERVER", matches = ".+")
    class Redis8 extends OnVersion {
        Redis8() {
            super("REDIS_8_SERVER", "redis_version", "8.");
        }
    }

    @Nested
    @EnabledIfEnvironmentVariable(named = "VALKEY_SERVER", matches = ".+")
    class Valkey extends OnVersion {
        Valkey() {
            super("VALKEY_SERVER", "server_name", "valkey");
        }
    }
}
