package io.github.redislock.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.RedisLockConnectionFactory;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.fixtures.RedisServer;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.serializer.JdkSerializationRedisSerializer;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

class ConnectionFactoryChoiceTest {
    @AutoClose
    private static final RedisServer DATA = RedisServer.start();

    @AutoClose
    private static final RedisServer LOCKS = RedisServer.start();

    private final ApplicationContextRunner runner = Applications.on(DATA.port());

    @ParameterizedTest
    @ValueSource(classes = {Qualified.class, QualifiedAndHidden.class})
    void aQualifiedFactoryServesLocksAndBootStillConfiguresTheApplications(Class<?> configuration) {
        runner.withUserConfiguration(configuration).run(context -> {
            assertLocksGoTo(LOCKS, context);
            assertDataGoesTo(DATA, context);
            assertThat(context.getBean(RedisConnectionFactory.class)).isNotSameAs(context.getBean("lockRedis"));
        });
    }

    @Test
    void theApplicationKeepsItsRedisWhileLocksAreDisabled() {
        runner.withUserConfiguration(Qualified.class)
                .withPropertyValues("redis-lock.enabled=false")
                .run(context -> assertDataGoesTo(DATA, context));
    }

    @Test
    void aFactoryFromAnotherAutoConfigurationHasToKeepItselfApart() {
        runner.withConfiguration(AutoConfigurations.of(Qualified.class))
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll("'lockRedis'", "defaultCandidate = false"));
        runner.withConfiguration(AutoConfigurations.of(QualifiedAndHidden.class))
                .run(context -> {
                    assertLocksGoTo(LOCKS, context);
                    assertDataGoesTo(DATA, context);
                });
    }

    @Test
    void aQualifiedFactoryMayBeTheOnlyOne() {
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(Applications.OURS))
                .withUserConfiguration(Qualified.class)
                .run(context -> assertLocksGoTo(LOCKS, context));
    }

    @Test
    void aQualifiedPrimaryFactoryServesBoth() {
        runner.withUserConfiguration(QualifiedPrimary.class).run(context -> {
            assertLocksGoTo(LOCKS, context);
            assertDataGoesTo(LOCKS, context);
        });
    }

    @Test
    void withNoQualifierLocksUseThePrimaryFactory() {
        runner.withBean("other", RedisConnectionFactory.class, () -> factory(LOCKS))
                .withBean("main", RedisConnectionFactory.class, () -> factory(DATA), bean -> bean.setPrimary(true))
                .run(context -> assertLocksGoTo(DATA, context));
    }

    @Test
    void theQualifierWinsOverThePrimaryFactory() {
        runner.withUserConfiguration(Qualified.class)
                .withBean("main", RedisConnectionFactory.class, () -> factory(DATA), bean -> bean.setPrimary(true))
                .run(context -> assertLocksGoTo(LOCKS, context));
    }

    @Test
    void twoEqualFactoriesAreNotGuessedBetween() {
        runner.withBean("one", RedisConnectionFactory.class, () -> factory(DATA))
                .withBean("two", RedisConnectionFactory.class, () -> factory(LOCKS))
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContainingAll("[one, two]", "@RedisLockConnectionFactory"));
    }

    @Test
    void theApplicationsOwnBeansAreUndisturbed() {
        runner.withUserConfiguration(Customised.class, Qualified.class).run(context -> {
            assertLocksGoTo(LOCKS, context);
            assertDataGoesTo(DATA, context);

            RedisTemplate<?, ?> template = context.getBean("redisTemplate", RedisTemplate.class);
            assertThat(template.getConnectionFactory()).isSameAs(context.getBean("dataRedis"));
            assertThat(template.getKeySerializer()).isInstanceOf(JdkSerializationRedisSerializer.class);
            assertThat(context.getBean("lockRedis", LettuceConnectionFactory.class)
                            .getClientConfiguration()
                            .getCommandTimeout())
                    .hasMinutes(1);
            assertThat(context).hasSingleBean(TaskScheduler.class);
            assertThat(context.getBean(ThreadPoolTaskScheduler.class)
                            .getScheduledThreadPoolExecutor()
                            .getTaskCount())
                    .isZero();
        });
    }

    private static void assertLocksGoTo(RedisServer server, ApplicationContext context) {
        String name = UUID.randomUUID().toString();
        context.getBean(RedisLockTemplate.class)
                .run(
                        name,
                        lease -> assertThat(server.command("EXISTS", "lock:" + name))
                                .isEqualTo(1L));
    }

    private static void assertDataGoesTo(RedisServer server, ApplicationContext context) {
        String key = UUID.randomUUID().toString();
        context.getBean(StringRedisTemplate.class).opsForValue().set(key, "data");
        assertThat(server.command("EXISTS", key)).isEqualTo(1L);
    }

    private static LettuceConnectionFactory factory(RedisServer server) {
        return new LettuceConnectionFactory(RedisServer.HOST, server.port());
    }

    static class Qualified {
        @Bean
        @RedisLockConnectionFactory
        LettuceConnectionFactory lockRedis() {
            return factory(LOCKS);
        }
    }

    static class QualifiedAndHidden {
        @Bean(defaultCandidate = false)
        @RedisLockConnectionFactory
        RedisConnectionFactory lockRedis() {
            return factory(LOCKS);
        }
    }

    static class QualifiedPrimary {
        @Bean
        @Primary
        @RedisLockConnectionFactory
        LettuceConnectionFactory sharedRedis() {
            return factory(LOCKS);
        }
    }

    static class Customised {
        @Bean
        LettuceConnectionFactory dataRedis() {
            return factory(DATA);
        }

        @Bean
        RedisTemplate<Object, Object> redisTemplate(RedisConnectionFactory factory) {
            RedisTemplate<Object, Object> template = new RedisTemplate<>();
            template.setConnectionFactory(factory);
            template.setEnableTransactionSupport(true);
            return template;
        }

        @Bean
        ThreadPoolTaskScheduler scheduler() {
            return new ThreadPoolTaskScheduler();
        }
    }
}
