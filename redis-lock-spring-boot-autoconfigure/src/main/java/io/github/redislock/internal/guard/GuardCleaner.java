package io.github.redislock.internal.guard;

import io.github.redislock.internal.Batches;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Deletes the rows of names that are no longer used. Every instance may run a cleaner. Only the one that starts a new
 * generation scans the table.
 *
 * <p>An idle row is first marked with the newest generation, and is deleted when that generation has ended. A write
 * removes the mark.
 */
final class GuardCleaner {
    private static final int STATEMENT_TIMEOUT_SECONDS = 30;

    private static final String END = "end";

    private final GuardTable table;
    private final JdbcTemplate jdbc;
    private final TransactionTemplate transactions;
    private final Duration interval;

    private record Row(
            String hash,
            long version,
            long usedIn,
            @Nullable Long idleIn) {}

    GuardCleaner(DataSource dataSource, Duration interval) {
        this.table = new GuardTable(dataSource);
        this.interval = interval;
        this.jdbc = new JdbcTemplate(dataSource);
        jdbc.setQueryTimeout(STATEMENT_TIMEOUT_SECONDS);
        this.transactions = new TransactionTemplate(new DataSourceTransactionManager(dataSource));
        transactions.setIsolationLevel(TransactionDefinition.ISOLATION_READ_COMMITTED);
    }

    /** Fails if the table is missing. */
    Generations generations() {
        return Objects.requireNonNull(
                transactions.execute(status -> table.read(List.of()).generations()));
    }

    void cleanIfDue() {
        Generations generations = generations();
        if (!generations.newestIsOlderThan(interval) || !replaceOlder(generations)) {
            return;
        }
        String after = "";
        while (!after.equals(END) && !Thread.currentThread().isInterrupted()) {
            String from = after;
            after = Objects.requireNonNull(transactions.execute(status -> cleanPage(from)));
        }
    }

    private boolean replaceOlder(Generations generations) {
        return Objects.equals(
                1,
                transactions.execute(status -> jdbc.update(
                        "UPDATE redis_lock_guard SET version = ? WHERE name_hash = ? AND version = ?",
                        Math.max(
                                Generations.numberForNow(), generations.newest().number() + 1),
                        generations.older().row(),
                        generations.older().number())));
    }

    /** Returns the page's last hash, or {@link #END} after the last page. */
    private String cleanPage(String after) {
        List<Row> page = jdbc.query(
                "SELECT name_hash, version, used_in, idle_in FROM redis_lock_guard WHERE name_hash > ?"
                        + " ORDER BY name_hash LIMIT " + Batches.SIZE,
                (row, i) -> new Row(row.getString(1), row.getLong(2), row.getLong(3), row.getObject(4, Long.class)),
                after);
        // Read after the rows, so that a mark is never older than the write that it follows.
        Generations generations = table.read(List.of()).generations();
        long older = generations.older().number();
        List<Object[]> marks = new ArrayList<>();
        List<Object[]> deletions = new ArrayList<>();
        for (Row row : page) {
            Long idleIn = row.idleIn();
            if (idleIn != null && idleIn < older) {
                deletions.add(new Object[] {row.hash(), row.version()});
            } else if (idleIn == null && row.usedIn() < older && !Generations.ROWS.contains(row.hash())) {
                marks.add(new Object[] {generations.newest().number(), row.hash(), row.version()});
            }
        }
        jdbc.batchUpdate("UPDATE redis_lock_guard SET idle_in = ? WHERE name_hash = ? AND version = ?", marks);
        jdbc.batchUpdate("DELETE FROM redis_lock_guard WHERE name_hash = ? AND version = ?", deletions);
        return page.size() < Batches.SIZE ? END : page.get(page.size() - 1).hash();
    }
}
