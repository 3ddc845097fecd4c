package io.github.redislock.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.datasource.ConnectionHolder;

/**
 * Detects a transaction that reads from a snapshot that is older than the lock. At {@code REPEATABLE READ}, MySQL and
 * MariaDB answer every query from the snapshot of the first query. They still let the transaction overwrite newer rows.
 * PostgreSQL and H2 refuse such a write themselves.
 */
public final class OlderSnapshot {
    /** "Transaction characteristics can't be changed while a transaction is in progress". */
    private static final int TRANSACTION_IN_PROGRESS = 1568;

    private OlderSnapshot() {}

    public static boolean canCheck(Object resource) {
        return resource instanceof ConnectionHolder;
    }

    /** Throws if the resource holds a connection whose transaction may have such a snapshot. */
    public static void refuse(Object resource, String lock) {
        if (resource instanceof ConnectionHolder holder && exists(holder.getConnection(), lock)) {
            throw new IllegalStateException("Lock " + lock + " cannot protect this transaction. The transaction has"
                    + " already used the database at REPEATABLE READ, so it would not see what the last holder committed."
                    + " Do one of these: take the lock first, before any query (lockAll takes several);"
                    + " use READ COMMITTED; set redis-lock.commit-guard.enabled=true;"
                    + " or read with FOR UPDATE under the lock, and say so with the lock's option currentReads.");
        }
    }

    /**
     * Sets the isolation level to its current value. That changes nothing, but fails once the transaction has used a
     * table.
     */
    private static boolean exists(Connection connection, String lock) {
        // A lazy proxy has read nothing yet. Any other call on it would take a connection from the pool.
        if (connection.toString().startsWith("Lazy Connection proxy")) {
            return false;
        }
        try {
            String product = connection.getMetaData().getDatabaseProductName();
            if (!(product.equals("MySQL") || product.equals("MariaDB"))
                    || connection.getTransactionIsolation() != Connection.TRANSACTION_REPEATABLE_READ) {
                return false;
            }
            try (Statement statement = connection.createStatement()) {
                statement.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
            }
            return false;
        } catch (SQLException e) {
            if (e.getErrorCode() == TRANSACTION_IN_PROGRESS) {
                return true;
            }
            throw new UncategorizedSQLException("Checking the transaction's snapshot for lock " + lock, null, e);
        }
    }
}
