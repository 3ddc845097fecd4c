package io.github.redislock.internal.aop;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryAware;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.PriorityOrdered;

/** Fails start-up on each {@code @RedisLocked} that cannot work, those of lazy and scoped beans included. */
public final class StartupCheck
        implements BeanPostProcessor, PriorityOrdered, BeanFactoryAware, SmartInitializingSingleton {
    private final RedisLockedAdvisor advisor;
    private final Map<String, Object> unproxied = new ConcurrentHashMap<>();
    private @Nullable ConfigurableListableBeanFactory beanFactory;
    private volatile boolean started;

    public StartupCheck(RedisLockedAdvisor advisor) {
        this.advisor = advisor;
    }

    @Override
    public void setBeanFactory(BeanFactory beanFactory) {
        this.beanFactory = (ConfigurableListableBeanFactory) beanFactory;
    }

    /** The interface is what counts: it registers this early enough to see the beans that come too early for a proxy. */
    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        Collection<Declaration> declarations = advisor.declarationsOf(bean.getClass());
        declarations.forEach(advisor::prepare);
        if (!started && !declarations.isEmpty()) {
            unproxied.put(beanName, bean);
        }
        return bean;
    }

    @Override
    public void afterSingletonsInstantiated() {
        started = true;
        ConfigurableListableBeanFactory beans = Objects.requireNonNull(beanFactory);
        for (String name : beans.getBeanDefinitionNames()) {
            Object bare = unproxied.get(name);
            for (Declaration declaration :
                    bare == null ? declaredBy(beans, name) : advisor.declarationsOf(bare.getClass())) {
                advisor.prepare(declaration);
                // Then the template is destroyed after the bean, and after whatever may still call the bean.
                beans.registerDependentBean(advisor.locksFor(declaration).getBeanName(), name);
                if (bare != null && bare == beans.getSingleton(name)) {
                    throw new IllegalStateException(
                            declaration + ": the bean '" + name + "' has no proxy, so the method"
                                    + " would run unlocked. If a BeanPostProcessor or an advisor needs the bean, inject it there"
                                    + " with @Lazy; if it is an aspect, move the method to another bean");
                }
            }
        }
        unproxied.clear();
    }

    private Collection<Declaration> declaredBy(ConfigurableListableBeanFactory beans, String name) {
        if (beans.containsSingleton(name) || beans.getBeanDefinition(name).isAbstract()) {
            // It has no locked methods, or was registered ready-made as the mock of a test is.
            return List.of();
        }
        try {
            Class<?> type = beans.getType(name, false);
            return type == null ? List.of() : advisor.declarationsOf(type);
        } catch (IllegalStateException missingClass) {
            // The application may never create this bean. If it does, it is checked then.
            return List.of();
        }
    }
}
