package io.github.redislock.internal.guard;

import io.github.redislock.internal.Text;
import io.github.redislock.internal.transaction.DataAccess;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.util.Assert;
import org.springframework.util.function.SingletonSupplier;

/** Puts the guard on an application's transaction managers, checks that their tables exist, and removes unused rows. */
public final class CommitGuard implements AutoCloseable {
    private static final Log log = LogFactory.getLog(CommitGuard.class);
    private static final String SETTING = "redis-lock.commit-guard.transaction-managers";
    private static final int CHECKS_PER_INTERVAL = 12;

    private final Duration cleanupInterval;
    private final List<String> chosen;
    private final BiConsumer<DataSource, String> scriptRunner;
    private final Map<String, DataSource> guarded = new ConcurrentHashMap<>();
    private final List<Runnable> schemas = new CopyOnWriteArrayList<>();
    private final ScheduledExecutorService cleaning;

    /**
     * Creates a guard that covers no manager yet.
     *
     * @param chosen the bean names of the managers to guard; empty for all
     * @param scriptRunner is given the location of the schema, and runs it if the settings say so
     */
    public CommitGuard(Duration cleanupInterval, List<String> chosen, BiConsumer<DataSource, String> scriptRunner) {
        this.cleanupInterval = cleanupInterval;
        this.chosen = chosen;
        this.scriptRunner = scriptRunner;
        CustomizableThreadFactory threads = new CustomizableThreadFactory("redis-lock-guard-cleaner-");
        threads.setDaemon(true);
        this.cleaning = Executors.newSingleThreadScheduledExecutor(threads);
        DataAccess.expectGuard();
    }

    /**
     * The listener that guards this manager's transactions. Null if the manager is not chosen, or has no data source.
     */
    public @Nullable TransactionExecutionListener listenerFor(String name, TransactionManager manager) {
        // The JDBC, JPA and Hibernate managers all have a dataSource property, but no common type declares it.
        BeanWrapper properties = PropertyAccessorFactory.forBeanPropertyAccess(manager);
        if (!isChosen(name)
                || !(manager instanceof AbstractPlatformTransactionManager platform)
                || platform.getTransactionSynchronization() == AbstractPlatformTransactionManager.SYNCHRONIZATION_NEVER
                || !properties.isReadableProperty("dataSource")
                || !(properties.getPropertyValue("dataSource") instanceof DataSource dataSource)) {
            return null;
        }
        guarded.put(name, dataSource);
        SingletonSupplier<Boolean> schema = SingletonSupplier.of(() -> {
            databases(dataSource).forEach(database -> scriptRunner.accept(database, script(database)));
            return true;
        });
        schemas.add(schema::get);
        return new GuardListener(new GuardTable(dataSource), schema::get);
    }

    /** Throws unless every chosen manager is guarded and has its table. Then starts the clean-up. */
    public void start(Map<String, TransactionManager> managers) {
        for (String name : chosen) {
            Assert.state(
                    managers.containsKey(name),
                    () -> SETTING + " names " + Text.quote(name) + ", but the managers are " + managers.keySet());
        }
        managers.forEach((name, manager) -> {
            if (isChosen(name) && !guarded.containsKey(name) && !isGuardedByParent(manager)) {
                throw new IllegalStateException("The commit guard cannot cover the transaction manager "
                        + Text.quote(name)
                        + " (" + manager.getClass().getName() + "). It needs a JDBC or JPA manager of this application"
                        + " context, with a data source and with transaction synchronization; R2DBC and JTA are not"
                        + " supported. To go without the guard there, list the other managers in " + SETTING);
            }
        });
        Assert.state(
                !managers.isEmpty(),
                "redis-lock.commit-guard.enabled is true, but the application has no JDBC or JPA transaction manager");
        schemas.forEach(Runnable::run);
        Set<DataSource> seen = new HashSet<>();
        guarded.forEach(
                (name, dataSource) -> databases(dataSource).filter(seen::add).forEach(each -> start(name, each)));
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void start(String manager, DataSource database) {
        GuardCleaner cleaner = new GuardCleaner(database, cleanupInterval);
        try {
            cleaner.generations();
        } catch (DataAccessException e) {
            throw new IllegalStateException(
                    "The commit guard cannot use the table redis_lock_guard in the database of transaction manager "
                            + Text.quote(manager) + ". Create it with " + script(database)
                            + ", or set redis-lock.commit-guard.initialize-schema=always",
                    e);
        }
        Runnable clean = () -> {
            try {
                cleaner.cleanIfDue();
            } catch (RuntimeException e) {
                if (!cleaning.isShutdown()) {
                    log.warn("The table redis_lock_guard could not be cleaned. It will be tried again", e);
                }
            }
        };
        cleaning.scheduleWithFixedDelay(
                clean, 0, cleanupInterval.toNanos() / CHECKS_PER_INTERVAL, TimeUnit.NANOSECONDS);
    }

    private static boolean isGuardedByParent(TransactionManager manager) {
        return manager instanceof ConfigurableTransactionManager configurable
                && configurable.getTransactionExecutionListeners().stream().anyMatch(GuardListener.class::isInstance);
    }

    private boolean isChosen(String name) {
        return chosen.isEmpty() || chosen.contains(name);
    }

    /** A routing data source needs the table behind each of its targets. */
    private static Stream<DataSource> databases(DataSource dataSource) {
        DataSource target = dataSource;
        while (target instanceof DelegatingDataSource delegating) {
            target = delegating.getTargetDataSource();
        }
        return target instanceof AbstractRoutingDataSource routing
                ? Stream.concat(
                                Stream.ofNullable(routing.getResolvedDefaultDataSource()),
                                routing.getResolvedDataSources().values().stream())
                        .flatMap(CommitGuard::databases)
                : Stream.of(dataSource);
    }

    /** The location of the schema. Throws if the guard does not support this database. */
    private static String script(DataSource database) {
        String product = new GuardTable(database).product();
        Dialect.of(product);
        return "classpath:io/github/redislock/guard/schema-" + product.toLowerCase(Locale.ROOT) + ".sql";
    }

    @Override
    public void close() {
        cleaning.shutdownNow();
    }
}
