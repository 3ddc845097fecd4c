package io.github.redislock.deployment;

import static io.github.redislock.contract.Waits.eventually;
import static io.github.redislock.contract.Waits.throughout;
import static io.github.redislock.contract.Waits.until;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.redislock.RedisLockSettings;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.contract.Scenario;
import io.github.redislock.fixtures.Proxy;
import io.github.redislock.fixtures.RedisCluster;
import io.github.redislock.fixtures.RedisServer;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.springframework.context.Lifecycle;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;

/** The link follows the life cycle of the factory. */
interface LifeCycleContract extends OnOneClient {

    @Scenario
    default void noSocketIsOpenBeforeStartOrAfterStopUntilALockIsAskedFor() throws Exception {
        RedisServer redis = managed(RedisServer.start());
        Proxy network = managed(Proxy.to(redis.port()));
        RedisConnectionFactory factory = managed(client().to(network.port()));
        RedisLockTemplate locks = template(factory, RedisLockSettings.builder());
        throughout(ofSeconds(1), () -> assertThat(network.accepted()).isZero());

        locks.start();
        until("it has connected unasked", () -> !redis.info("cmdstat_info").isEmpty() && network.connections() > 0);
        assertLocksOn(redis, locks, "name");
        locks.stop();
        ((Lifecycle) factory).stop();

        until("all are closed", () -> network.connections() == 0);
        throughout(ofSeconds(2), () -> assertThat(network.connections()).isZero());
        ((Lifecycle) factory).start();
        assertLocksOn(redis, locks, "name");
    }

    @Scenario
    default void locksMoveWithAContextThatIsRestartedOnAnotherPort() {
        RedisServer first = managed(RedisServer.start());
        RedisServer second = managed(RedisServer.start());
        RedisStandaloneConfiguration server = new RedisStandaloneConfiguration(RedisServer.HOST, first.port());
        GenericApplicationContext context = managed(new GenericApplicationContext());
        RedisConnectionFactory factory = client().to(server);
        context.getBeanFactory().registerSingleton("factory", managed(factory));
        context.registerBean(RedisLockTemplate.class, () -> new RedisLockTemplate(factory));
        context.refresh();
        RedisLockTemplate locks = context.getBean(RedisLockTemplate.class);
        assertThat(locks.isRunning()).isTrue();
        assertLocksOn(first, locks, "name");

        context.stop();
        if (client().hasOwnHandshake()) {
            assertLocksOn(first, locks, "name");
        }
        server.setPort(second.port());
        context.start();

        assertLocksOn(second, locks, "name");
    }

    @Scenario
    default void locksMoveWithAFactoryThatIsRestartedAlone() {
        RedisServer first = managed(RedisServer.start());
        RedisServer second = managed(RedisServer.start());
        RedisStandaloneConfiguration server = new RedisStandaloneConfiguration(RedisServer.HOST, first.port());
        RedisConnectionFactory factory = managed(client().to(server));
        RedisLockTemplate locks = connected(factory);

        ((Lifecycle) factory).stop();
        server.setPort(second.port());
        ((Lifecycle) factory).start();

        eventually(() -> assertLocksOn(second, locks, "name"));
    }

    @Scenario
    @Tag("wide")
    default void aWrappedFactoryOnClusterCanBeStoppedAndStarted() {
        assumeTrue(!client().hasOwnHandshake());
        RedisCluster cluster = managed(RedisCluster.start());
        RedisConnectionFactory factory = managed(client().to(cluster));
        RedisLockTemplate locks = connected(factory);

        ((Lifecycle) factory).stop();
        ((Lifecycle) factory).start();

        for (String name : List.of("{a}", "{b}", "{c}")) {
            assertLocksOn(cluster.primaryOf("lock:" + name), locks, name);
        }
    }

    @Scenario
    default void templatesThatAreClosedWhileConnectingLeaveNoClient() throws Exception {
        RedisServer redis = managed(RedisServer.start());
        Proxy network = managed(Proxy.to(redis.port()));
        RedisConnectionFactory factory = managed(client().to(network.port()));

        for (int round = 0; round < 40; round++) {
            try (RedisLockTemplate locks = new RedisLockTemplate(factory)) {
                locks.start();
                TimeUnit.MICROSECONDS.sleep(500L * round);
            }
        }
        ((Lifecycle) factory).stop();

        until("none is left", () -> network.connections() == 0);
    }
}
