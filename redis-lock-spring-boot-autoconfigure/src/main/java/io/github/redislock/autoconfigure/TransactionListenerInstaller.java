package io.github.redislock.autoconfigure;

import io.github.redislock.transaction.RedisLockTransactionListener;
import java.util.ArrayList;
import java.util.List;
import org.springframework.aop.scope.ScopedObject;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.PriorityOrdered;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecutionListener;

/** Adds the listener to every transaction manager. As a bean, it would reach only the managers that Boot creates. */
final class TransactionListenerInstaller implements BeanPostProcessor, PriorityOrdered {

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        // The manager behind a scoped proxy comes by when its scope creates it.
        if (bean instanceof ConfigurableTransactionManager manager && !(bean instanceof ScopedObject)) {
            // A copy, as the manager keeps whatever collection it was given, immutable or shared.
            List<TransactionExecutionListener> listeners = new ArrayList<>(manager.getTransactionExecutionListeners());
            if (listeners.stream().noneMatch(RedisLockTransactionListener.class::isInstance)) {
                listeners.add(new RedisLockTransactionListener());
                manager.setTransactionExecutionListeners(listeners);
            }
        }
        return bean;
    }

    /** Any priority sees a manager before it is proxied, and sees those that other post-processors need. */
    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }
}
