package io.github.redislock.internal.guard;

import io.github.redislock.internal.scope.ThreadLeases;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.Mode;
import io.github.redislock.internal.transaction.DataAccess;
import io.github.redislock.internal.transaction.SpringTransaction;
import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;

/** Gives each transaction of one manager its guard, and covers the locks that the thread already holds. */
record GuardListener(GuardTable table, Runnable createSchema) implements TransactionExecutionListener {
    private static final Log log = LogFactory.getLog(GuardListener.class);

    /** A bean may use a transaction while the application is still starting. */
    @Override
    public void beforeBegin(TransactionExecution execution) {
        createSchema.run();
    }

    @Override
    public void afterBegin(TransactionExecution execution, @Nullable Throwable beginFailure) {
        SpringTransaction transaction =
                beginFailure != null || execution.isReadOnly() ? null : SpringTransaction.begun(execution);
        if (transaction == null) {
            return;
        }
        GuardedTransaction guard = new GuardedTransaction(table);
        transaction.guardWith(guard);
        List<LockKey> keys = ThreadLeases.exclusiveKeys();
        if (keys.isEmpty()) {
            return;
        }
        try {
            guard.cover(keys);
            // The guard protects only data that is read from now on, and the lock may already have been lost.
            new DataAccess(keys, Mode.EXCLUSIVE, List.of()).refresh();
        } catch (RuntimeException e) {
            log.warn(
                    "The commit guard could not cover lock " + keys.get(0) + ", so this transaction will not commit",
                    e);
            guard.failAtCommit(e);
        }
    }
}
