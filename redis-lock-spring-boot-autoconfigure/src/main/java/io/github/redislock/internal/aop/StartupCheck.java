package io.github.redislock.internal.aop;

import io.github.redislock.RedisLocked;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.autoproxy.AbstractAdvisorAutoProxyCreator;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryAware;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.InstantiationAwareBeanPostProcessor;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.core.PriorityOrdered;

/**
 * Fails start-up on each {@code @RedisLocked} that cannot work, also in lazy and scoped beans. A bean is
 * checked as soon as it is constructed, before Spring calls any of its methods.
 */
public final class StartupCheck
        implements InstantiationAwareBeanPostProcessor, PriorityOrdered, BeanFactoryAware, SmartInitializingSingleton {
    private static final Log log = LogFactory.getLog(StartupCheck.class);

    private final RedisLockedAdvisor advisor;
    private final Map<String, Object> unproxied = new ConcurrentHashMap<>();
    private @Nullable DefaultListableBeanFactory beanFactory;
    private volatile boolean started;

    public StartupCheck(RedisLockedAdvisor advisor) {
        this.advisor = advisor;
    }

    @Override
    public void setBeanFactory(BeanFactory beanFactory) {
        this.beanFactory = (DefaultListableBeanFactory) beanFactory;
    }

    /**
     * Only the interface matters, not the value. It registers this processor early enough to see beans that are created
     * too early to get a proxy.
     */
    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    @Override
    public boolean postProcessAfterInstantiation(Object bean, String beanName) {
        for (Declaration declaration : advisor.declarationsOf(bean.getClass())) {
            check(declaration, beanName);
            if (beans().getBeanPostProcessors().stream().noneMatch(AbstractAdvisorAutoProxyCreator.class::isInstance)) {
                throw noProxy(declaration, beanName);
            }
        }
        return true;
    }

    /** The product of a factory bean is seen only here. */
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
        for (String name : beans().getBeanDefinitionNames()) {
            Object bare = unproxied.get(name);
            for (Declaration declaration : bare == null ? declaredBy(name) : advisor.declarationsOf(bare.getClass())) {
                if (bare == null) {
                    check(declaration, name);
                } else if (bare == beans().getSingleton(name)) {
                    throw noProxy(declaration, name);
                }
                // Then the template is destroyed after the bean, and after whatever may still call the bean.
                beans().registerDependentBean(advisor.locksFor(declaration).getBeanName(), name);
                warnIfEveryInstanceRunsIt(declaration);
            }
        }
        unproxied.clear();
    }

    private void check(Declaration declaration, String beanName) {
        advisor.prepare(declaration);
        ContainerCallbacks.refuse(
                declaration,
                beans().containsBeanDefinition(beanName) ? beans().getMergedBeanDefinition(beanName) : null);
    }

    private static void warnIfEveryInstanceRunsIt(Declaration declaration) {
        RedisLocked locked = declaration.annotation();
        if (!locked.oncePerTick()
                && locked.holdAtLeast().isEmpty()
                && !ScheduleReader.schedulesOf(declaration).isEmpty()) {
            log.warn(declaration
                    + ": the lock keeps runs from overlapping, but every instance may still run each tick of"
                    + " @Scheduled. Set oncePerTick = true to run each tick on one instance");
        }
    }

    private Collection<Declaration> declaredBy(String name) {
        if (beans().containsSingleton(name) || beans().getBeanDefinition(name).isAbstract()) {
            // It has no locked methods, or it was registered as a finished object, like a test's mock.
            return List.of();
        }
        try {
            Class<?> type = beans().getType(name, false);
            return type == null ? List.of() : advisor.declarationsOf(type);
        } catch (IllegalStateException missingClass) {
            // The application may never create this bean. If it does, it is checked then.
            return List.of();
        }
    }

    private DefaultListableBeanFactory beans() {
        return Objects.requireNonNull(beanFactory);
    }

    private static IllegalStateException noProxy(Declaration declaration, String beanName) {
        return new IllegalStateException(declaration + ": the bean '" + beanName + "' has no proxy, so the method would"
                + " run unlocked. If a BeanPostProcessor or an advisor needs the bean, inject it there with @Lazy; if it"
                + " is an aspect, move the method to another bean");
    }
}
