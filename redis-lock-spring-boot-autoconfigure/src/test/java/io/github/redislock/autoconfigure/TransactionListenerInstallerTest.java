package io.github.redislock.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.transaction.RedisLockTransactionListener;
import java.util.Collection;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.TransactionManager;

class TransactionListenerInstallerTest {
    private final ApplicationContextRunner runner =
            new ApplicationContextRunner().withConfiguration(AutoConfigurations.of(RedisLockAutoConfiguration.class));

    @Test
    void everyManagerGetsTheListenerAndKeepsItsOwn() {
        TransactionExecutionListener own = new TransactionExecutionListener() {};
        Manager eager = new Manager(List.of(own));
        Manager lazy = new Manager(List.of());

        runner.withBean("eager", TransactionManager.class, () -> eager)
                .withBean("lazy", TransactionManager.class, () -> lazy, bean -> bean.setLazyInit(true))
                .run(context -> context.getBean("lazy"));

        assertThat(eager.listeners)
                .hasSize(2)
                .contains(own)
                .hasAtLeastOneElementOfType(RedisLockTransactionListener.class);
        assertThat(lazy.listeners).singleElement().isInstanceOf(RedisLockTransactionListener.class);
    }

    @Test
    void aManagerThatHasTheListenerGetsNoSecond() {
        RedisLockTransactionListener own = new RedisLockTransactionListener();

        runner.withBean(Manager.class, () -> new Manager(List.of(own)))
                .run(context ->
                        assertThat(context.getBean(Manager.class).listeners).containsExactly(own));
    }

    @Test
    void managersAreLeftAloneWhileLocksAreDisabled() {
        runner.withPropertyValues("redis-lock.enabled=false")
                .withBean(Manager.class, () -> new Manager(List.of()))
                .run(context ->
                        assertThat(context.getBean(Manager.class).listeners).isEmpty());
    }

    private static final class Manager implements ConfigurableTransactionManager {
        Collection<TransactionExecutionListener> listeners;

        Manager(Collection<TransactionExecutionListener> listeners) {
            this.listeners = listeners;
        }

        @Override
        public void setTransactionExecutionListeners(Collection<TransactionExecutionListener> listeners) {
            this.listeners = listeners;
        }

        @Override
        public Collection<TransactionExecutionListener> getTransactionExecutionListeners() {
            return listeners;
        }
    }
}
