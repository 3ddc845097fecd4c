package io.github.redislock.autoconfigure;

import io.github.redislock.RedisLockConnectionFactory;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLockSettings;
import io.github.redislock.RedisLockTemplate;
import org.springframework.beans.factory.NoUniqueBeanDefinitionException;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.SearchStrategy;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.core.env.Environment;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/**
 * Provides {@link RedisLockSettings} from {@code redis-lock.*}, and a {@link RedisLockTemplate}. Each is created only
 * if the application has none. It also connects locks to the application's transactions and shutdown.
 */
@AutoConfiguration(afterName = {RedisLockAutoConfiguration.BOOT_3_REDIS, RedisLockAutoConfiguration.BOOT_4_REDIS})
@Conditional(OnEnabledCondition.class)
@EnableConfigurationProperties(RedisLockProperties.class)
public final class RedisLockAutoConfiguration {
    static final String BOOT_3_REDIS = "org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration";
    static final String BOOT_4_REDIS = "org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration";

    RedisLockAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    @Conditional(OnOwnLocksCondition.class)
    RedisLockSettings redisLockSettings(RedisLockProperties properties, Environment environment) {
        try {
            SettingNames.check(environment);
            return properties.toBuilder()
                    .applicationName(environment.getProperty("spring.application.name", ""))
                    .build();
        } catch (IllegalArgumentException e) {
            throw new InvalidSettingException(e.getMessage(), e);
        }
    }

    @Bean
    @ConditionalOnMissingBean(value = RedisLockOperations.class, search = SearchStrategy.CURRENT)
    @Conditional({OnOwnLocksCondition.class, OnConnectionFactoryCondition.class})
    RedisLockTemplate redisLockTemplate(
            @RedisLockConnectionFactory ObjectProvider<RedisConnectionFactory> qualified,
            ObjectProvider<RedisConnectionFactory> unqualified,
            RedisLockSettings settings) {
        try {
            return new RedisLockTemplate(qualified.getIfAvailable(unqualified::getObject), settings);
        } catch (NoUniqueBeanDefinitionException e) {
            // If it were the cause, Boot would report it instead of this message.
            IllegalStateException failure = new IllegalStateException(
                    "Locks need one Redis, but there are the connection factories " + e.getBeanNamesFound()
                            + ". Annotate exactly one with @RedisLockConnectionFactory, or make it @Primary");
            failure.addSuppressed(e);
            throw failure;
        }
    }

    @Bean
    static TransactionListenerInstaller redisLockTransactionListenerInstaller(
            ConfigurableListableBeanFactory beans, Environment environment) {
        return new TransactionListenerInstaller(beans, environment);
    }

    @Bean
    DestructionOrder redisLockDestructionOrder(ConfigurableListableBeanFactory beans) {
        return new DestructionOrder(beans);
    }
}
