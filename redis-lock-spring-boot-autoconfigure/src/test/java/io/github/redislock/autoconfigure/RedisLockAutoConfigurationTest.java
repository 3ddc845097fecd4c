package io.github.redislock.autoconfigure;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.github.redislock.Lease;
import io.github.redislock.LockUnavailableException;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLockSettings;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.fixtures.Proxy;
import io.github.redislock.fixtures.RedisServer;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.core.RedisOperations;
import org.springframework.data.redis.listener.RedisMessageListenerContainer;
import org.springframework.scheduling.TaskScheduler;

class RedisLockAutoConfigurationTest {
    @AutoClose
    private static final RedisServer REDIS = RedisServer.start();

    private final ApplicationContextRunner runner = Applications.on(REDIS.port());

    @Test
    void locksOnTheApplicationsRedisWithItsSettings() {
        runner.withPropertyValues("redis-lock.key-prefix=shop:", "redis-lock.ttl=5m", "spring.application.name=till")
                .run(context -> {
                    RedisLockTemplate locks = context.getBean(RedisLockTemplate.class);
                    try (Lease lease = locks.acquire("item")) {
                        assertThat((Long) REDIS.command("PTTL", "shop:item")).isBetween(200_000L, 300_000L);
                        assertThat(locks.holder("item").orElseThrow().application())
                                .contains("till");
                    }
                });
    }

    @Test
    void startsWhileRedisIsDownAndWorksOnceItIsUp() {
        try (Proxy link = Proxy.to(REDIS.port())) {
            link.refuse(true);
            Applications.on(link.port()).run(context -> {
                RedisLockTemplate locks = context.getBean(RedisLockTemplate.class);
                assertThatExceptionOfType(LockUnavailableException.class).isThrownBy(() -> locks.tryAcquire("early"));

                link.refuse(false);

                locks.lock("late")
                        .waitUpTo(ofSeconds(60))
                        .run(lease ->
                                assertThat(REDIS.command("EXISTS", "lock:late")).isEqualTo(1L));
            });
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"false", "off", "FALSE"})
    void canBeDisabled(String value) {
        runner.withPropertyValues("redis-lock.enabled=" + value)
                .run(context -> assertThat(context)
                        .hasSingleBean(RedisConnectionFactory.class)
                        .doesNotHaveBean(RedisLockOperations.class)
                        .doesNotHaveBean(RedisLockSettings.class));
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "yes", ""})
    void anyWayOfSayingYesEnablesIt(String value) {
        runner.withPropertyValues("redis-lock.enabled=" + value)
                .run(context -> assertThat(context).hasSingleBean(RedisLockTemplate.class));
    }

    @Test
    void backsOffWithoutAConnectionFactory() {
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(Applications.OURS))
                .run(context -> assertThat(context).hasNotFailed().doesNotHaveBean(RedisLockOperations.class));
    }

    @Test
    void backsOffForTheApplicationsOwnLocks() {
        runner.withUserConfiguration(OwnLocks.class)
                .run(context -> assertThat(context.getBeanNamesForType(RedisLockOperations.class))
                        .containsExactly("own"));
    }

    @Test
    void usesTheApplicationsOwnSettings() {
        runner.withBean(
                        RedisLockSettings.class,
                        () -> RedisLockSettings.builder().keyPrefix("own:").build())
                .run(context -> context.getBean(RedisLockTemplate.class)
                        .run(
                                "item",
                                lease -> assertThat(REDIS.command("EXISTS", "own:item"))
                                        .isEqualTo(1L)));
    }

    @Test
    void needsNeitherMicrometerNorActuator() {
        runner.withClassLoader(new FilteredClassLoader("io.micrometer.core", "org.springframework.boot.actuate"))
                .withPropertyValues("management.endpoints.web.exposure.include=*")
                .run(context -> assertThat(context)
                        .hasSingleBean(RedisLockTemplate.class)
                        .doesNotHaveBean("redisLockMeters")
                        .doesNotHaveBean("redisLocksEndpoint"));
    }

    @Test
    void addsNoRedisSchedulerOrExecutorBean() {
        Applications.withoutLocks(REDIS.port())
                .run(without -> runner.run(with -> assertThat(infrastructure(with))
                        .contains("redisTemplate")
                        .isEqualTo(infrastructure(without))));
    }

    private static Set<String> infrastructure(ApplicationContext context) {
        List<String> names = Stream.of(
                        RedisConnectionFactory.class,
                        RedisOperations.class,
                        RedisMessageListenerContainer.class,
                        Executor.class,
                        TaskScheduler.class)
                .flatMap(type -> Stream.of(context.getBeanNamesForType(type)))
                .toList();
        return Set.copyOf(names);
    }

    static class OwnLocks {
        @Bean
        RedisLockOperations own(RedisConnectionFactory factory, RedisLockSettings settings) {
            return new RedisLockTemplate(factory, settings);
        }
    }
}
