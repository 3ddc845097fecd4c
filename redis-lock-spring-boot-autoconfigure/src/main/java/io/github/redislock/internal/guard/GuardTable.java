package io.github.redislock.internal.guard;

import io.github.redislock.internal.Batches;
import io.github.redislock.internal.store.LockKey;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;

/**
 * The guard's table in one database. Its statements run in the caller's transaction, if there is one.
 *
 * <p>A name's version starts at a random number. So a row that is deleted and inserted again does not repeat a version.
 * Two names also do not share a version, so one statement can match a list of names against a list of versions.
 */
final class GuardTable {

    private final DataSource dataSource;
    private final JdbcTemplate jdbc;
    private volatile @Nullable Dialect dialect;

    /** {@code mayBeCleaned} is true for a row that has been idle, which the cleaner may delete at any time. */
    record Row(long version, boolean mayBeCleaned) {}

    record Reading(Generations generations, Map<String, Row> rows) {}

    GuardTable(DataSource dataSource) {
        this.dataSource = dataSource;
        this.jdbc = new JdbcTemplate(dataSource);
    }

    DataSource dataSource() {
        return dataSource;
    }

    /** Names are hashed, because one may be too long for an index, and a collation may treat two as equal. */
    static String hash(LockKey key) {
        try {
            byte[] bytes = (key.prefix() + key.name()).getBytes(StandardCharsets.UTF_8);
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every JDK has SHA-256", e);
        }
    }

    /**
     * Reads the rows of up to {@link Batches#SIZE} names. If the table is new or was emptied, this first inserts the
     * generations.
     */
    Reading read(List<String> hashes) {
        Reading reading = tryRead(hashes);
        if (reading == null) {
            for (String row : Generations.ROWS) {
                try {
                    jdbc.update(dialect().insertGeneration(), row, Generations.numberForNow());
                } catch (DuplicateKeyException alreadyThere) {
                    // H2 has no insert that ignores a duplicate.
                }
            }
            reading = tryRead(hashes);
        }
        if (reading == null) {
            throw new ConcurrencyFailureException("The table redis_lock_guard was emptied during this transaction");
        }
        return reading;
    }

    private @Nullable Reading tryRead(List<String> hashes) {
        Map<String, Long> versions = new HashMap<>();
        Map<String, Long> lastUses = new HashMap<>();
        jdbc.query(
                "SELECT name_hash, version, used_in FROM redis_lock_guard WHERE name_hash IN "
                        + marks(hashes.size() + 2),
                (RowCallbackHandler) row -> {
                    versions.put(row.getString(1), row.getLong(2));
                    lastUses.put(row.getString(1), row.getLong(3));
                },
                Stream.concat(Generations.ROWS.stream(), hashes.stream()).toArray());
        Generations generations = Generations.in(versions);
        if (generations == null) {
            return null;
        }
        Map<String, Row> rows = new HashMap<>();
        long recent = generations.older().number();
        versions.forEach((hash, version) -> rows.put(hash, new Row(version, lastUses.getOrDefault(hash, 0L) < recent)));
        return new Reading(generations, rows);
    }

    /** Increases each version that still has the given value. Returns the number of rows that it changed. */
    int raise(List<Map.Entry<String, Long>> versions, Generations generations) {
        return jdbc.update(
                "UPDATE redis_lock_guard" + dialect().indexHint
                        + " SET version = version + 1, used_in = ?, idle_in = NULL" + " WHERE name_hash IN "
                        + marks(versions.size()) + " AND version IN " + marks(versions.size()),
                Stream.of(
                                Stream.of(generations.newest().number()),
                                versions.stream().map(Map.Entry::getKey),
                                versions.stream().map(Map.Entry::getValue))
                        .flatMap(values -> values)
                        .toArray());
    }

    /**
     * Inserts the names that have no row, and returns their number. Inserts nothing if the newest of these generations
     * has ended.
     */
    int insert(List<Map.Entry<String, Long>> versions, Generations generations) {
        List<Object> values = new ArrayList<>();
        versions.forEach(each -> Collections.addAll(values, each.getKey(), each.getValue()));
        Collections.addAll(
                values, generations.newest().row(), generations.newest().number());
        return jdbc.update(dialect().insert(versions.size()), values.toArray());
    }

    Dialect dialect() {
        Dialect known = dialect;
        if (known == null) {
            known = Dialect.of(product());
            dialect = known;
        }
        return known;
    }

    String product() {
        return Objects.requireNonNull(jdbc.execute((ConnectionCallback<String>)
                connection -> connection.getMetaData().getDatabaseProductName()));
    }

    private static String marks(int count) {
        return "(" + String.join(", ", Collections.nCopies(count, "?")) + ")";
    }
}
