package io.github.redislock.deployment;

import static io.github.redislock.fixtures.RedisServer.HOST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.redislock.RedisLockTemplate;
import io.github.redislock.fixtures.RedisCluster;
import io.github.redislock.fixtures.RedisServer;
import io.github.redislock.fixtures.SentinelGroup;
import io.github.redislock.fixtures.Session;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** Locks reach the very server and database that {@code spring.data.redis} names. */
@ParameterizedClass
@ValueSource(strings = {"lettuce", "jedis"})
class BootSettingsTest extends Deployment {
    @Parameter
    String clientType;

    @Test
    void hostPortPasswordAndDatabase() {
        RedisServer redis = managed(RedisServer.start("--requirepass", "secret"));
        assertLocksAt(redis, 5, "host=" + HOST, "port=" + redis.port(), "password=secret", "database=5");
    }

    @Test
    void aUrlWinsOverHostAndPort() {
        RedisServer redis = LeastAcl.apply(managed(RedisServer.start()));
        RedisServer decoy = managed(RedisServer.start());
        assertLocksAt(
                redis, 2, "url=redis://locks:secret@" + redis.address() + "/2", "host=" + HOST, "port=" + decoy.port());
        assertThat(decoy.info("total_commands_processed")).isEqualTo("0");
        assertThat(LeastAcl.refusals(redis)).isEmpty();
    }

    @Test
    @Tag("wide")
    void anSslBundle() throws Exception {
        TlsServer server = managed(new TlsServer());
        assertLocksAt(server.redis, 0, server.application(clientType));
    }

    @Test
    @Tag("wide")
    void sentinelsWithPasswordAndDatabase() {
        SentinelGroup group = managed(SentinelGroup.start("--requirepass", "secret", "--masterauth", "secret"));
        assertLocksAt(
                group.primary(),
                4,
                "sentinel.master=" + SentinelGroup.NAME,
                "sentinel.nodes=" + String.join(",", group.addresses()),
                "password=secret",
                "database=4",
                "lettuce.read-from=replica-preferred");
    }

    @Test
    @Tag("wide")
    void aClusterByOneReplicasAddressWithTheLeastAcl() {
        RedisCluster cluster = LeastAcl.apply(managed(RedisCluster.start()));
        RedisServer primary = cluster.primaryOf("lock:here");
        assertLocksAt(
                primary,
                0,
                "cluster.nodes=" + cluster.partnerOf(primary).address(),
                "username=locks",
                "password=secret",
                "lettuce.read-from=replica-preferred");
        cluster.nodes().forEach(node -> assertThat(LeastAcl.refusals(node)).isEmpty());
    }

    @Test
    void staticMasterReplicaWithTheLeastAcl() {
        assumeTrue(clientType.equals("lettuce"), "Jedis has no such configuration");
        RedisServer primary = LeastAcl.apply(managed(RedisServer.start()));
        RedisServer replica = LeastAcl.apply(managed(RedisServer.startReplicaOf(primary.port())));

        assertLocksAt(
                primary,
                0,
                "masterreplica.nodes=" + replica.address() + "," + primary.address(),
                "username=locks",
                "password=secret");
        assertThat(LeastAcl.refusals(primary)).isEmpty();
    }

    private void assertLocksAt(RedisServer server, int database, String... properties) {
        String[] all = Stream.concat(Stream.of(properties), Stream.of("client-type=" + clientType))
                .toArray(String[]::new);
        assertLocksAt(server, database, new BootApplication(all));
    }

    private void assertLocksAt(RedisServer server, int database, BootApplication application) {
        RedisConnectionFactory factory = managed(application).factory();
        assertThat(factory.getClass().getSimpleName()).startsWithIgnoringCase(clientType);
        RedisLockTemplate locks = connected(factory);
        try (Session session = server.connect()) {
            session.command("SELECT", "" + database);
            locks.run(
                    "here",
                    lease -> assertThat(session.command("GET", "lock:here"))
                            .isEqualTo(locks.holder("here").orElseThrow().token()));
            assertThat(session.command("GET", "lock:here")).isNull();
        }
    }
}
