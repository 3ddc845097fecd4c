package io.github.redislock.autoconfigure;

import io.github.redislock.internal.aop.RedisLockedAdvisor;
import io.github.redislock.internal.aop.StartupCheck;
import io.github.redislock.internal.aop.ValidationFirst;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.context.annotation.Role;
import org.springframework.core.type.AnnotationMetadata;

/**
 * Makes {@link io.github.redislock.RedisLocked} work over whichever {@code RedisLockOperations} bean there is. It has
 * no conditions: where there is no such bean, an annotated method has to fail start-up.
 */
@AutoConfiguration
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
@Import(RedisLockedAutoConfiguration.Proxying.class)
public final class RedisLockedAutoConfiguration {

    RedisLockedAutoConfiguration() {}

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static RedisLockedAdvisor redisLockedAdvisor() {
        return new RedisLockedAdvisor();
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static StartupCheck redisLockedStartupCheck(RedisLockedAdvisor redisLockedAdvisor) {
        return new StartupCheck(redisLockedAdvisor);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static ValidationFirst redisLockedValidationFirst() {
        return new ValidationFirst();
    }

    /** Boot sets up no proxying under {@code spring.aop.auto=false}, or for JDK proxies without AspectJ. */
    static final class Proxying implements ImportBeanDefinitionRegistrar {

        @Override
        public void registerBeanDefinitions(AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
            AopConfigUtils.registerAutoProxyCreatorIfNecessary(registry);
        }
    }
}
