package io.github.redislock.transaction;

import io.github.redislock.internal.scope.Scopes;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;

/**
 * Rolls back a transaction that began inside {@code execute}, {@code run} or {@code @RedisLocked} if that lock is lost
 * before the commit. Auto-configuration adds it to every transaction manager; without Spring Boot, pass one to the
 * manager's {@code addListener}.
 */
public final class RedisLockTransactionListener implements TransactionExecutionListener {

    /** Creates a listener, which serves all templates. */
    public RedisLockTransactionListener() {}

    @Override
    public void beforeCommit(TransactionExecution transaction) {
        Scopes.ensureNoneLost();
    }
}
