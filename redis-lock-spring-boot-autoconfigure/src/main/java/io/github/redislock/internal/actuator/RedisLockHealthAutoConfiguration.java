package io.github.redislock.internal.actuator;

import io.github.redislock.RedisLockTemplate;
import io.github.redislock.autoconfigure.RedisLockAutoConfiguration;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Provides the health indicator {@code redisLock}. Boot's liveness and readiness groups do not include it. */
@AutoConfiguration(after = RedisLockAutoConfiguration.class)
@ConditionalOnSingleCandidate(RedisLockTemplate.class)
@Conditional(RedisLockHealthAutoConfiguration.Enabled.class)
public final class RedisLockHealthAutoConfiguration {

    RedisLockHealthAutoConfiguration() {}

    /** Static and lazy, because Spring creates a factory bean early to learn its type. */
    @Bean
    @ConditionalOnMissingBean(name = "redisLockHealthIndicator")
    static FactoryBean<?> redisLockHealthIndicator(ObjectProvider<RedisLockTemplate> locks) {
        return new HealthIndicatorFactory<>(
                HealthIndicatorFactory.indicatorType(RedisLockHealthAutoConfiguration.class.getClassLoader())
                        .orElseThrow(),
                locks::getObject);
    }

    /** Replaces Boot's {@code @ConditionalOnEnabledHealthIndicator}, whose package differs between Boot 3.5 and 4. */
    static final class Enabled implements Condition {

        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            Environment settings = context.getEnvironment();
            boolean byDefault = settings.getProperty("management.health.defaults.enabled", Boolean.class, true);
            return HealthIndicatorFactory.indicatorType(context.getClassLoader())
                            .isPresent()
                    && settings.getProperty("management.health.redislock.enabled", Boolean.class, byDefault);
        }
    }
}
