package io.github.redislock.spring.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.redislock.RedisLockOperations;
import io.github.redislock.autoconfigure.RedisLockAutoConfiguration;
import io.github.redislock.spring.TestRedis;
import io.r2dbc.h2.H2ConnectionFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseType;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.ReactiveTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** The guard is on every manager that it was asked for, or start-up fails. */
@ExtendWith(OutputCaptureExtension.class)
class CommitGuardSetUpTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    private static final String ENABLED = "redis-lock.commit-guard.enabled";
    private static final String MANAGERS = "redis-lock.commit-guard.transaction-managers";

    @Test
    void eachDataSourceGuardsItsOwnTransactions() {
        ApplicationContext context = redis.boot(Map.of(ENABLED, true), TwoDatabases.class);
        RedisLockOperations locks = context.getBean(RedisLockOperations.class);

        for (String manager : List.of("orders", "audit")) {
            TransactionTemplate transactions = transactions(context, manager);
            Runnable rival = () ->
                    transactions.executeWithoutResult(status -> redis.rival().run("n", lease -> {}));
            assertThatThrownBy(() -> locks.run(
                            "n",
                            lease -> transactions.executeWithoutResult(status -> {
                                redis.server().command("DEL", "lock:n");
                                CompletableFuture.runAsync(rival).join();
                            })))
                    .hasMessageContaining("commit guard");
        }
    }

    @Test
    void nestedManagersAreNoRivalsEvenOnOneDatabase() {
        ApplicationContext context = redis.boot(Map.of(ENABLED, true), TwoDatabases.class);
        RedisLockOperations locks = context.getBean(RedisLockOperations.class);

        for (String inner : List.of("audit", "ordersAgain")) {
            Integer result = transactions(context, "orders")
                    .execute(outer -> transactions(context, inner).execute(status -> locks.execute(inner, lease -> 1)));
            assertThat(result).isOne();
        }
    }

    @Test
    void aReactiveManagerFailsStartUpUnlessItIsLeftOut() {
        assertThatThrownBy(() -> redis.boot(Map.of(ENABLED, true), TwoDatabases.class, Reactive.class))
                .hasMessageContainingAll("'reactive'", "R2DBC", MANAGERS);

        ApplicationContext context =
                redis.boot(Map.of(ENABLED, "yes", MANAGERS + "[0]", "orders"), TwoDatabases.class, Reactive.class);
        assertThat(hasTable(context, "ordersDatabase")).isTrue();
        assertThat(hasTable(context, "auditDatabase")).isFalse();
    }

    @Test
    void aChildContextStartsOnlyIfItsParentsManagersAreGuarded() {
        ApplicationContextRunner child = new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(RedisLockAutoConfiguration.class))
                .withPropertyValues(ENABLED + "=true");

        child.withParent(redis.boot(Map.of(ENABLED, true), TwoDatabases.class))
                .run(context -> assertThat(context).hasNotFailed());
        child.withParent(redis.boot(TwoDatabases.class))
                .run(context -> assertThat(context).getFailure().hasMessageContaining("cannot cover"));
    }

    @Test
    void aMistypedSettingIsRefusedByName() {
        assertThatThrownBy(() -> redis.boot(Map.of(ENABLED, true, MANAGERS, "order"), TwoDatabases.class))
                .hasMessageContainingAll(MANAGERS, "'order'", "orders");
        assertThatThrownBy(() -> redis.boot(Map.of("redis-lock.commit-guard.enable", true), TwoDatabases.class))
                .hasStackTraceContaining("Did you mean " + ENABLED);
        assertThatThrownBy(() -> redis.boot(Map.of("redis-lock.commit-guard", true), TwoDatabases.class))
                .hasStackTraceContaining("redis-lock.commit-guard");
        assertThatThrownBy(() -> redis.boot(
                        Map.of(ENABLED, true, "redis-lock.commit-guard.cleanup-interval", "6"), TwoDatabases.class))
                .hasStackTraceContaining("redis-lock.commit-guard.cleanup-interval");
    }

    @Test
    void whatItCannotCoverIsWarnedOf(CapturedOutput output) {
        ApplicationContext context = redis.boot(Map.of(ENABLED, true), TwoDatabases.class);
        RedisLockOperations locks = context.getBean(RedisLockOperations.class);

        locks.tryLock("bare", "id", Duration.ofSeconds(1));
        new TransactionTemplate(new DataSourceTransactionManager(context.getBean(DataSource.class)))
                .executeWithoutResult(status -> locks.run("stray", lease -> {}));

        assertThat(output).contains("does not cover lock 'bare'", "does not cover lock 'stray'");
    }

    @Test
    void aRoutingDataSourceGetsTheTableBehindEachTarget() {
        ApplicationContext context =
                redis.boot(Map.of(ENABLED, true, MANAGERS, "routed"), TwoDatabases.class, Routed.class);

        assertThat(hasTable(context, "ordersDatabase")).isTrue();
        assertThat(hasTable(context, "auditDatabase")).isTrue();
    }

    private static TransactionTemplate transactions(ApplicationContext context, String manager) {
        return new TransactionTemplate(context.getBean(manager, PlatformTransactionManager.class));
    }

    private static boolean hasTable(ApplicationContext context, String dataSource) {
        return new JdbcTemplate(context.getBean(dataSource, DataSource.class))
                .queryForObject(
                        "select count(*) > 0 from information_schema.tables where table_name = 'REDIS_LOCK_GUARD'",
                        Boolean.class);
    }

    static class TwoDatabases {
        private final DataSource orders = database();
        private final DataSource audit = database();

        private static DataSource database() {
            return new EmbeddedDatabaseBuilder()
                    .setType(EmbeddedDatabaseType.H2)
                    .generateUniqueName(true)
                    .build();
        }

        @Bean
        @Primary
        DataSource ordersDatabase() {
            return orders;
        }

        @Bean
        DataSource auditDatabase() {
            return audit;
        }

        @Bean
        PlatformTransactionManager orders() {
            return new DataSourceTransactionManager(orders);
        }

        @Bean
        PlatformTransactionManager ordersAgain() {
            return new DataSourceTransactionManager(new DelegatingDataSource(orders));
        }

        @Bean
        PlatformTransactionManager audit() {
            return new DataSourceTransactionManager(audit);
        }
    }

    static class Reactive {
        @Bean
        ReactiveTransactionManager reactive() {
            return new R2dbcTransactionManager(H2ConnectionFactory.inMemory("guard"));
        }
    }

    static class Routed {
        @Bean
        PlatformTransactionManager routed(TwoDatabases databases) {
            AbstractRoutingDataSource routing = new AbstractRoutingDataSource() {
                @Override
                protected Object determineCurrentLookupKey() {
                    return null;
                }
            };
            routing.setTargetDataSources(Map.of("a", databases.orders, "b", databases.audit));
            routing.afterPropertiesSet();
            return new DataSourceTransactionManager(routing);
        }
    }
}
