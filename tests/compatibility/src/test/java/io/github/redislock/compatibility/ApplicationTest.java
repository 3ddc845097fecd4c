package io.github.redislock.compatibility;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.redislock.Lease;
import io.github.redislock.LockLostException;
import io.github.redislock.RedisLockConnectionFactory;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.RedisLocked;
import io.github.redislock.fixtures.RedisCluster;
import io.github.redislock.fixtures.RedisServer;
import io.github.redislock.fixtures.SentinelGroup;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.client.RestClient;

/** Touches each place where the library meets Boot, Spring Data or a client, as those differ between versions. */
class ApplicationTest {
    private static RedisServer redis;
    private static ConfigurableApplicationContext context;
    private static RedisLockTemplate locks;

    @BeforeAll
    static void start() {
        redis = RedisServer.start();
        context = new SpringApplicationBuilder(Application.class)
                .run(
                        "--spring.data.redis.url=redis://" + redis.address(),
                        "--redis-lock.key-prefix=app:",
                        "--server.address=" + RedisServer.HOST,
                        "--server.port=0",
                        "--management.endpoint.health.show-details=always",
                        "--management.endpoints.web.exposure.include=redislocks,health");
        locks = context.getBean(RedisLockTemplate.class);
    }

    @AfterAll
    static void stop() {
        context.close();
        redis.close();
    }

    @Test
    void thisIsTheVersionAndClientThatWereAskedFor() {
        assertThat(SpringBootVersion.getVersion()).isEqualTo(System.getProperty("spring-boot.version"));
        assertThat(context.getBean(RedisConnectionFactory.class).getClass().getSimpleName())
                .isEqualTo(System.getProperty("expected.client") + "ConnectionFactory");
    }

    @Test
    void anotherInstanceGetsTheLockThroughTheQueueInRedis() {
        try (RedisLockTemplate other = new RedisLockTemplate(context.getBean(RedisConnectionFactory.class))) {
            CompletableFuture<Lease> next;
            try (Lease lease = locks.acquire("order")) {
                assertThat((Long) redis.command("PTTL", "app:order")).isBetween(1L, 30_000L);
                next = other.lock("order")
                        .keyPrefix("app:")
                        .waitUpTo(ofSeconds(30))
                        .acquireAsync();
                await().until(() -> locks.holder("order").orElseThrow().waiting() == 1);
                await().until(() ->
                        String.valueOf(redis.command("PUBSUB", "CHANNELS")).contains("lock:"));
            }
            next.join().close();
            assertThat(redis.command("GET", "app:order")).isNull();
        }
    }

    @Test
    void theAnnotationHoldsTheLockUntilAfterTheCommit() {
        CompletableFuture<Object> keyAfterCommit = new CompletableFuture<>();
        context.getBean(Accounts.class).open(7, new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                keyAfterCommit.complete(redis.command("GET", "app:account:7"));
            }
        });
        assertThat(keyAfterCommit.getNow(null)).isNotNull();
        assertThat(redis.command("GET", "app:account:7")).isNull();
    }

    @Test
    void aTransactionDoesNotCommitAfterALoss() {
        JdbcTemplate database = context.getBean(JdbcTemplate.class);
        database.execute("create table late(id int)");
        assertThatThrownBy(() -> locks.lock("late")
                        .ttl(ofSeconds(2))
                        .run(lease -> context.getBean(TransactionTemplate.class).executeWithoutResult(status -> {
                            database.update("insert into late values (1)");
                            redis.command("DEL", "app:late");
                            await().until(() -> !lease.isHeld());
                        })))
                .isInstanceOf(LockLostException.class);
        assertThat(database.queryForList("select id from late")).isEmpty();
    }

    @Test
    void metersAndTheEndpointShowAHeldLock() {
        String port = context.getEnvironment().getProperty("local.server.port");
        RestClient actuator = RestClient.create("http://" + RedisServer.HOST + ":" + port + "/actuator");
        MeterRegistry meters = context.getBean(MeterRegistry.class);
        try (Lease lease = locks.acquire("shown")) {
            assertThat(meters.get("redis.lock.held").gauge().value()).isOne();
            assertThat(meters.get("redis.lock.wait").timers()).anyMatch(timer -> timer.count() > 0);
            assertThat(actuator.get().uri("/redislocks").retrieve().body(String.class))
                    .contains("\"name\":\"shown\"");
            assertThat(actuator.get().uri("/redislocks/shown").retrieve().body(String.class))
                    .contains("\"pid\":" + ProcessHandle.current().pid());
            assertThat(actuator.get().uri("/redislocks?scope=all").retrieve().body(String.class))
                    .contains("\"name\":\"shown\"");
            assertThat(actuator.get().uri("/health/redisLock").retrieve().body(String.class))
                    .contains("UP");
        }
    }

    @Test
    @Tag("topology")
    void locksFollowAClusterFailover() {
        try (RedisCluster cluster = RedisCluster.start();
                var app = plain("cluster.nodes=" + String.join(",", cluster.addresses()))) {
            assertReplicaHasTheLock(app, cluster.partnerOf(cluster.primaryOf("lock:name")));
            RedisServer promoted = cluster.failover(cluster.primaryOf("lock:name"));
            app.getBean(RedisLockTemplate.class)
                    .run(
                            "name",
                            lease -> assertThat(promoted.command("GET", "lock:name"))
                                    .isNotNull());
        }
    }

    @Test
    @Tag("topology")
    void locksReachThePrimaryThatSentinelsName() {
        try (SentinelGroup group = SentinelGroup.start();
                var app = plain(
                        "sentinel.master=" + SentinelGroup.NAME,
                        "sentinel.nodes=" + String.join(",", group.addresses()))) {
            assertReplicaHasTheLock(app, group.replica());
        }
    }

    @Test
    void aFactoryForLocksLeavesTheApplicationsOwnInPlace() {
        try (RedisServer separate = RedisServer.start();
                var app = new SpringApplicationBuilder(Application.class, SeparateRedis.class)
                        .web(WebApplicationType.NONE)
                        .run(
                                "--spring.data.redis.url=redis://" + redis.address(),
                                "--separate.port=" + separate.port())) {
            app.getBean(StringRedisTemplate.class).opsForValue().set("data", "value");
            assertThat(redis.command("GET", "data")).isEqualTo("value");
            app.getBean(RedisLockTemplate.class)
                    .run(
                            "name",
                            lease -> assertThat(separate.command("GET", "lock:name"))
                                    .isNotNull());
        }
    }

    private static void assertReplicaHasTheLock(ConfigurableApplicationContext app, RedisServer replica) {
        app.getBean(RedisLockTemplate.class)
                .run("name", lease -> assertThat(replica.command("DBSIZE")).isEqualTo(1L));
    }

    private static ConfigurableApplicationContext plain(String... redisProperties) {
        return new SpringApplicationBuilder(Application.class)
                .web(WebApplicationType.NONE)
                .lazyInitialization(true)
                .run(Stream.of(redisProperties)
                        .map(p -> "--spring.data.redis." + p)
                        .toArray(String[]::new));
    }

    @EnableAutoConfiguration
    @Import(Accounts.class)
    static class Application {}

    static class SeparateRedis {
        @Bean(defaultCandidate = false)
        @RedisLockConnectionFactory
        RedisConnectionFactory lockRedis(@Value("${separate.port}") int port) throws ReflectiveOperationException {
            // By name, as only one of the clients is on the class path.
            return context.getBean(RedisConnectionFactory.class)
                    .getClass()
                    .getConstructor(RedisStandaloneConfiguration.class)
                    .newInstance(new RedisStandaloneConfiguration(RedisServer.HOST, port));
        }
    }

    static class Accounts {
        @RedisLocked(name = "account", key = "#id")
        @Transactional
        public void open(long id, TransactionSynchronization observer) {
            TransactionSynchronizationManager.registerSynchronization(observer);
        }
    }
}
