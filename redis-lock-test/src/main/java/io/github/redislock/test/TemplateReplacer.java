package io.github.redislock.test;

import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLockTemplate;
import java.util.Arrays;
import java.util.List;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;

/** Replaces each template that the application declares with a test double, so that none of them reaches Redis. */
final class TemplateReplacer implements BeanDefinitionRegistryPostProcessor {

    @Override
    public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
        ConfigurableListableBeanFactory beans = (ConfigurableListableBeanFactory) registry;
        List<String> templates = defined(beans, RedisLockTemplate.class);
        // If there is a template, any other RedisLockOperations bean is assumed to be a decorator, and is kept.
        for (String name : templates.isEmpty() ? defined(beans, RedisLockOperations.class) : templates) {
            if (beans.getType(name, false) != InMemoryRedisLocks.class) {
                BeanDefinition replacement = inMemory(beans, name);
                registry.removeBeanDefinition(name);
                registry.registerBeanDefinition(name, replacement);
            }
        }
    }

    private static BeanDefinition inMemory(ConfigurableListableBeanFactory beans, String name) {
        RootBeanDefinition replacement =
                new RootBeanDefinition(InMemoryRedisLocks.class, () -> InMemoryLocksConfiguration.create(beans));
        if (beans.getMergedBeanDefinition(name) instanceof RootBeanDefinition original) {
            replacement.setPrimary(original.isPrimary());
            replacement.setFallback(original.isFallback());
            replacement.setDefaultCandidate(original.isDefaultCandidate());
            replacement.copyQualifiersFrom(original);
            replacement.setQualifiedElement(original.getResolvedFactoryMethod());
        }
        return replacement;
    }

    private static List<String> defined(ConfigurableListableBeanFactory beans, Class<?> type) {
        return Arrays.stream(beans.getBeanNamesForType(type, true, false))
                .filter(beans::containsBeanDefinition)
                .toList();
    }
}
