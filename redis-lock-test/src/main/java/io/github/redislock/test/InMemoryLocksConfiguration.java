package io.github.redislock.test;

import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLockSettings;
import io.github.redislock.autoconfigure.RedisLockAutoConfiguration;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;

/** Comes first, so that the real template backs off. */
@AutoConfiguration(before = RedisLockAutoConfiguration.class)
final class InMemoryLocksConfiguration {

    @Bean
    @ConditionalOnMissingBean(RedisLockOperations.class)
    InMemoryRedisLocks redisLockTemplate(ObjectProvider<RedisLockSettings> settings) {
        return new InMemoryRedisLocks(settings.getIfAvailable(RedisLockSettings::defaults));
    }
}
