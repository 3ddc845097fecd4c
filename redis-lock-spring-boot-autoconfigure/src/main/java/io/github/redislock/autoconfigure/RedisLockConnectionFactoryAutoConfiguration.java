package io.github.redislock.autoconfigure;

import io.github.redislock.RedisLockConnectionFactory;
import java.util.Arrays;
import java.util.List;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigureOrder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.Ordered;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/**
 * Keeps a {@link RedisLockConnectionFactory} bean for locks alone, as {@code @Bean(defaultCandidate = false)} would.
 * Otherwise Boot would not create the application's own factory, and its data would go to the locks' Redis. A bean that
 * is also {@code @Primary} serves both. This applies even while locks are disabled.
 */
@AutoConfiguration(beforeName = {RedisLockAutoConfiguration.BOOT_3_REDIS, RedisLockAutoConfiguration.BOOT_4_REDIS})
@AutoConfigureOrder(Ordered.HIGHEST_PRECEDENCE) // Other starters, such as Redisson's, back off as Boot's does.
@Import(RedisLockConnectionFactoryAutoConfiguration.Registrar.class)
public final class RedisLockConnectionFactoryAutoConfiguration {

    RedisLockConnectionFactoryAutoConfiguration() {}

    /** A factory from another auto-configuration is defined after the registrar has run. */
    @Bean
    static BeanFactoryPostProcessor redisLockConnectionFactoryCheck() {
        return beans -> {
            List<String> late = offeredToTheApplication(beans);
            if (!late.isEmpty()) {
                throw new IllegalStateException("The @RedisLockConnectionFactory bean '" + late.get(0)
                        + "' would serve the application too. Declare it with @Bean(defaultCandidate = false) to keep it"
                        + " for locks, or make it @Primary to share it");
            }
        };
    }

    private static List<String> offeredToTheApplication(ConfigurableListableBeanFactory beans) {
        return Arrays.stream(beans.getBeanNamesForType(RedisConnectionFactory.class, true, false))
                .filter(name -> beans.containsBeanDefinition(name)
                        && beans.findAnnotationOnBean(name, RedisLockConnectionFactory.class, false) != null
                        && beans.getBeanDefinition(name) instanceof AbstractBeanDefinition definition
                        && definition.isDefaultCandidate()
                        && !definition.isPrimary())
                .toList();
    }

    /** A registrar, because it has to run after the application's beans are defined and before Boot looks at them. */
    static final class Registrar implements ImportBeanDefinitionRegistrar {

        @Override
        public void registerBeanDefinitions(AnnotationMetadata importer, BeanDefinitionRegistry registry) {
            for (String name : offeredToTheApplication((ConfigurableListableBeanFactory) registry)) {
                ((AbstractBeanDefinition) registry.getBeanDefinition(name)).setDefaultCandidate(false);
            }
        }
    }
}
