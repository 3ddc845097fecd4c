package io.github.redislock.internal.transaction;

import io.github.redislock.internal.jdbc.IdleConnections;
import io.github.redislock.internal.jdbc.OlderSnapshot;
import io.github.redislock.internal.jpa.HibernateSessions;
import io.github.redislock.internal.mybatis.MyBatisSessions;
import io.github.redislock.internal.scope.ThreadLeases;
import io.github.redislock.internal.scope.Transaction;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.Mode;
import java.util.List;
import java.util.Map;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/**
 * Makes the calling thread's database access safe for one lock. It returns idle connections to their pool before the
 * wait. Data that was read before the lock is not treated as current under it. This class looks at the resources that
 * Spring has bound to the thread, so it needs no set-up.
 */
public final class DataAccess {
    private static final boolean JDBC = isPresent("org.springframework.jdbc.datasource.ConnectionHolder");
    private static final boolean MYBATIS = isPresent("org.mybatis.spring.SqlSessionHolder");
    private static final boolean HIBERNATE =
            isPresent("org.hibernate.Session") && isPresent("org.springframework.orm.jpa.EntityManagerHolder");

    private final List<LockKey> keys;
    private final Mode mode;
    private final List<? extends Transaction> transactions;

    public DataAccess(List<LockKey> keys, Mode mode, List<? extends Transaction> transactions) {
        this.keys = keys;
        this.mode = mode;
        this.transactions = transactions;
    }

    /** Called when a commit guard is set up. */
    public static void expectGuard() {
        ThreadLeases.trackHandles();
        GuardGap.expectGuard();
    }

    /** Throws if a transaction reads from a snapshot that would be older than the lock. */
    public void refuseOlderSnapshot() {
        for (Transaction transaction : transactions) {
            if (JDBC && mode.isExclusive() && transaction.writesUnguarded()) {
                transaction
                        .resources()
                        .forEach(resource ->
                                OlderSnapshot.refuse(resource, keys.get(0).toString()));
            }
        }
    }

    /**
     * Returns connections that no transaction uses to their pool. Waiters would otherwise leave none for the holder.
     */
    public void releaseIdleConnections() {
        List<Object> resources = boundResources();
        if (HIBERNATE) {
            resources.forEach(HibernateSessions::releaseIdleConnection);
        }
        if (JDBC && !resources.isEmpty()) {
            IdleConnections.release();
        }
    }

    public void guard() {
        if (mode.isExclusive()) {
            transactions.forEach(transaction -> transaction.guard(keys));
        }
    }

    /** For {@code tryLock}. Its owner may be any thread, so the guard cannot cover a transaction that begins later. */
    public void guardOrWarn() {
        guard();
        if (transactions.isEmpty()) {
            GuardGap.TRY_LOCK.warn(keys.get(0));
        }
    }

    /** Brings session caches up to date. This is skipped for a semaphore whose holders can work at the same time. */
    public void refresh() {
        if (mode.limit() > 1) {
            return;
        }
        for (Object resource : boundResources()) {
            if (MYBATIS) {
                MyBatisSessions.clearCache(resource);
            }
            if (HIBERNATE) {
                HibernateSessions.refresh(
                        resource, keys.stream().map(LockKey::name).toList());
            }
        }
    }

    /** A JPA transaction binds its connection without marking it as its own. */
    static boolean holdsConnection(Object resource) {
        return JDBC && OlderSnapshot.canCheck(resource);
    }

    static void beforeCommit(List<Object> resources) {
        if (HIBERNATE) {
            resources.forEach(HibernateSessions::beforeCommit);
        }
    }

    /** Returns a copy, because using one resource may bind another. */
    private static List<Object> boundResources() {
        Map<Object, Object> bound = TransactionSynchronizationManager.getResourceMap();
        return bound.isEmpty() ? List.of() : List.copyOf(bound.values());
    }

    private static boolean isPresent(String className) {
        return ClassUtils.isPresent(className, DataAccess.class.getClassLoader());
    }
}
