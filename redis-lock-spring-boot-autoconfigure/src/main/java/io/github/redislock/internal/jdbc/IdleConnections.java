package io.github.redislock.internal.jdbc;

import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Under {@code SUPPORTS} and {@code NOT_SUPPORTED}, Spring keeps a connection for the whole method with no transaction.
 */
public final class IdleConnections {
    private IdleConnections() {}

    /** Suspending is Spring's own way to let go of such a connection. It takes another on the next use. */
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
