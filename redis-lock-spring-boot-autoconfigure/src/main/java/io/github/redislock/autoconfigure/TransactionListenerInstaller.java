package io.github.redislock.autoconfigure;

import io.github.redislock.internal.guard.CommitGuard;
import io.github.redislock.transaction.RedisLockTransactionListener;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.scope.ScopedObject;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.PriorityOrdered;
import org.springframework.core.env.Environment;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.TransactionManager;

/** Adds the listeners to every transaction manager. As beans, they would reach only the managers that Boot creates. */
final class TransactionListenerInstaller
        implements BeanPostProcessor, PriorityOrdered, SmartInitializingSingleton, DisposableBean {
    private final ListableBeanFactory beans;
    private final @Nullable CommitGuard guard;

    /** Reads the guard's setting here, because with AOT processing a condition is evaluated only at build time. */
    TransactionListenerInstaller(ListableBeanFactory beans, Environment environment) {
        this.beans = beans;
        this.guard = Binder.get(environment)
                .bindOrCreate(SettingNames.PREFIX + ".commit-guard", RedisLockProperties.Guard.class)
                .create();
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        // The manager behind a scoped proxy is processed when its scope creates it.
        if (bean instanceof ConfigurableTransactionManager manager && !(bean instanceof ScopedObject)) {
            // Copy the manager's collection, because it may be immutable or shared.
            List<TransactionExecutionListener> listeners = new ArrayList<>(manager.getTransactionExecutionListeners());
            if (listeners.stream().noneMatch(RedisLockTransactionListener.class::isInstance)) {
                listeners.add(new RedisLockTransactionListener());
            }
            TransactionExecutionListener guarding = guard == null
                    ? null
                    : guard.listenerFor(
                            ScopedProxyUtils.isScopedTarget(name) ? ScopedProxyUtils.getOriginalBeanName(name) : name,
                            manager);
            if (guarding != null) {
                listeners.add(guarding);
            }
            manager.setTransactionExecutionListeners(listeners);
        }
        return bean;
    }

    /** By now Flyway, Liquibase or a script has created the guard's table. */
    @Override
    public void afterSingletonsInstantiated() {
        if (guard != null) {
            Map<String, TransactionManager> managers =
                    new TreeMap<>(BeanFactoryUtils.beansOfTypeIncludingAncestors(beans, TransactionManager.class));
            managers.keySet().removeIf(ScopedProxyUtils::isScopedTarget);
            guard.start(managers);
        }
    }

    @Override
    public void destroy() {
        if (guard != null) {
            guard.close();
        }
    }

    /**
     * The value does not matter. {@link PriorityOrdered} lets this processor see a manager before it gets a proxy, even
     * if another post-processor needs that manager.
     */
    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }
}
