package io.github.redislock.internal.actuator;

import io.github.redislock.RedisLockTemplate;
import io.github.redislock.autoconfigure.RedisLockAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;

/** Provides the endpoint once the application exposes it. */
@AutoConfiguration(after = RedisLockAutoConfiguration.class)
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
@ConditionalOnSingleCandidate(RedisLockTemplate.class)
@EnableConfigurationProperties(EndpointProperties.class)
public final class RedisLocksEndpointAutoConfiguration {

    RedisLocksEndpointAutoConfiguration() {}

    @Bean
    @ConditionalOnAvailableEndpoint
    RedisLocksEndpoint redisLocksEndpoint(RedisLockTemplate locks, EndpointProperties properties) {
        return new RedisLocksEndpoint(locks, properties.allowRevoke());
    }
}
