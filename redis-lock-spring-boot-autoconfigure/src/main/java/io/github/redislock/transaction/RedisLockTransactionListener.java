package io.github.redislock.transaction;

import io.github.redislock.internal.scope.ThreadLeases;
import io.github.redislock.internal.transaction.SpringTransaction;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;

/**
 * Tells locks about the transactions of a transaction manager. This has two effects. A transaction that began inside
 * {@code execute}, {@code run} or {@code @RedisLocked} rolls back if that lock is lost. And a lock stays held until
 * this manager's transaction ends, even if it was taken inside a nested transaction of another manager.
 *
 * <p>Auto-configuration adds it to every transaction manager. Without Spring Boot, pass one to the manager's
 * {@code addListener}.
 */
public final class RedisLockTransactionListener implements TransactionExecutionListener {

    /** Creates a listener, which serves all templates. */
    public RedisLockTransactionListener() {}

    @Override
    public void afterBegin(TransactionExecution transaction, @Nullable Throwable beginFailure) {
        if (beginFailure == null) {
            SpringTransaction.begun(transaction);
        }
    }

    @Override
    public void beforeCommit(TransactionExecution transaction) {
        ThreadLeases.ensureNoneLost();
        SpringTransaction.committing(transaction);
    }
}
