package io.github.redislock.internal.jdbc;

import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Returns an unused connection to its pool. With {@code SUPPORTS} and {@code NOT_SUPPORTED}, Spring keeps a connection
 * for the whole method, although there is no transaction.
 */
public final class IdleConnections {
    private IdleConnections() {}

    /** Spring releases such a connection when it is suspended, and takes another when it needs one. */
    public static void release() {
        if (!TransactionSynchronizationManager.isSynchronizationActive()
                || TransactionSynchronizationManager.isActualTransactionActive()) {
            return;
        }
        for (TransactionSynchronization synchronization : TransactionSynchronizationManager.getSynchronizations()) {
            if (synchronization.getClass().getEnclosingClass() == DataSourceUtils.class) {
                synchronization.suspend();
                synchronization.resume();
            }
        }
    }
}
