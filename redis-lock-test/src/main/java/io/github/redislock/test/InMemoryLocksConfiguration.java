package io.github.redislock.test;

import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLockSettings;
import io.github.redislock.autoconfigure.RedisLockAutoConfiguration;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;

/** Runs before the real auto-configuration, so that the real template is not created. */
@AutoConfiguration(before = RedisLockAutoConfiguration.class)
final class InMemoryLocksConfiguration {

    @Bean
    @ConditionalOnMissingBean(RedisLockOperations.class)
    InMemoryRedisLocks redisLockTemplate(BeanFactory beans) {
        return create(beans);
    }

    @Bean
    static TemplateReplacer redisLockTemplateReplacer() {
        return new TemplateReplacer();
    }

    static InMemoryRedisLocks create(BeanFactory beans) {
        return new InMemoryRedisLocks(
                beans.getBeanProvider(RedisLockSettings.class).getIfUnique(RedisLockSettings::defaults));
    }
}
