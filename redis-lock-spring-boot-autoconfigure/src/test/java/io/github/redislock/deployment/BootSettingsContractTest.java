package io.github.redislock.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.contract.LockContract;
import io.github.redislock.fixtures.RedisServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;

/**
 * The contract through the factories that Boot makes of {@code spring.data.redis}. The tests look at the server that was
 * meant by a way of their own, so they fail if locks go anywhere else.
 */
@Tag("wide")
class BootSettingsContractTest {

    @Nested
    class UrlWithPasswordAndDatabase extends LockContract {
        private final RedisServer redis = managed(RedisServer.start("--requirepass", "secret"));

        @Override
        protected RedisConnectionFactory connectionFactory() {
            return managed(new BootApplication("url=redis://:secret@" + redis.address() + "/3"))
                    .factory();
        }

        @Override
        protected RedisConnectionFactory storeFactory() {
            RedisStandaloneConfiguration server = new RedisStandaloneConfiguration(RedisServer.HOST, redis.port());
            server.setPassword("secret");
            server.setDatabase(3);
            return managed(Client.LETTUCE.to(server));
        }
    }

    @Nested
    class UserWithTheLeastAcl extends LockContract {
        private final RedisServer redis = LeastAcl.apply(managed(RedisServer.start()));

        @Override
        protected RedisConnectionFactory connectionFactory() {
            return managed(new BootApplication(
                            "host=" + RedisServer.HOST,
                            "port=" + redis.port(),
                            "username=" + LeastAcl.USER,
                            "password=" + LeastAcl.PASSWORD))
                    .factory();
        }

        @Override
        protected RedisConnectionFactory storeFactory() {
            return managed(Client.LETTUCE.to(redis.port()));
        }

        @AfterAll
        void nothingWasRefused() {
            assertThat(LeastAcl.refusals(redis)).isEmpty();
        }
    }

    @Nested
    class TlsThroughAnSslBundle extends LockContract {
        private final TlsServer server;

        TlsThroughAnSslBundle() throws Exception {
            server = managed(new TlsServer());
        }

        @Override
        protected RedisConnectionFactory connectionFactory() {
            return managed(server.application("lettuce")).factory();
        }

        @Override
        protected RedisConnectionFactory storeFactory() {
            return managed(Client.LETTUCE.to(server.redis.port()));
        }
    }

    abstract static class WithReplicaReads extends LockContract {
        final RedisServer primary = managed(RedisServer.start());
        final RedisServer replica = managed(RedisServer.startReplicaOf(primary.port()));

        @Override
        protected RedisConnectionFactory storeFactory() {
            return managed(Client.LETTUCE.to(primary.port()));
        }
    }

    @Nested
    class StaticMasterReplica extends WithReplicaReads {
        @Override
        protected RedisConnectionFactory connectionFactory() {
            return managed(new BootApplication(
                            "masterreplica.nodes=" + replica.address() + "," + primary.address(),
                            "lettuce.read-from=replica-preferred"))
                    .factory();
        }
    }

    @Nested
    class ReplicaPreferredReads extends WithReplicaReads {
        @Override
        protected RedisConnectionFactory connectionFactory() {
            return managed(new BootApplication(
                            "url=redis://" + primary.address(), "lettuce.read-from=replica-preferred"))
                    .factory();
        }
    }
}
