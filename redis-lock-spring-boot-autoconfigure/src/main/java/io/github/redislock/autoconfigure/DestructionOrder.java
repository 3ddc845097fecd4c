package io.github.redislock.autoconfigure;

import io.github.redislock.RedisLockOperations;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.scheduling.concurrent.ExecutorConfigurationSupport;

/**
 * Makes Spring destroy executors and schedulers before the template. Those that await termination finish their tasks
 * only when they are destroyed, and the locks of those tasks still need renewal. The order is set when the context
 * closes, so that it includes lazy beans and does not change start-up.
 */
final class DestructionOrder implements ApplicationListener<ContextClosedEvent> {
    private final ConfigurableListableBeanFactory beans;

    DestructionOrder(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    @Override
    public void onApplicationEvent(ContextClosedEvent event) {
        if (!beans.equals(event.getApplicationContext().getAutowireCapableBeanFactory())) {
            return; // A child context is closing.
        }
        List<String> templates = singletons(RedisLockOperations.class::isInstance);
        for (String executor :
                singletons(bean -> bean instanceof Executor || bean instanceof ExecutorConfigurationSupport)) {
            if (!servesLocks(executor, new HashSet<>())) {
                templates.forEach(template -> beans.registerDependentBean(template, executor));
            }
        }
    }

    /** Whether the locks depend on this bean. Destroying it early would also destroy the connection factory. */
    private boolean servesLocks(String name, Set<String> seen) {
        Object bean = beans.getSingleton(name);
        return bean instanceof RedisLockOperations
                || bean instanceof RedisConnectionFactory
                || (seen.add(name)
                        && Arrays.stream(beans.getDependentBeans(name)).anyMatch(user -> servesLocks(user, seen)));
    }

    private List<String> singletons(Predicate<Object> kind) {
        return Arrays.stream(beans.getSingletonNames())
                .filter(name -> kind.test(beans.getSingleton(name)))
                .toList();
    }

    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }
}
