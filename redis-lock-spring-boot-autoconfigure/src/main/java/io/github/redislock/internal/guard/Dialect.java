package io.github.redislock.internal.guard;

import java.util.Collections;

/** What differs between the databases. In each insert, {@code %s} stands for the rows of name and version. */
enum Dialect {
    POSTGRESQL(
            "",
            "INSERT INTO " + Dialect.SOURCE + "(VALUES %s) n(name_hash, version)" + Dialect.WHILE_GENERATION_LASTS
                    + " FOR SHARE OF g ON CONFLICT DO NOTHING",
            "(?, ?)",
            ", "),
    // Without the hint, a small table is scanned, which locks every row.
    MYSQL(
            " FORCE INDEX (PRIMARY)",
            "INSERT IGNORE INTO " + Dialect.SOURCE + "(%s) n" + Dialect.WHILE_GENERATION_LASTS + " LOCK IN SHARE MODE",
            "SELECT ? AS name_hash, ? AS version",
            " UNION ALL "),
    H2(
            "",
            "INSERT INTO " + Dialect.SOURCE + "(VALUES %s) n(name_hash, version)" + Dialect.WHILE_GENERATION_LASTS
                    + " AND NOT EXISTS (SELECT 1 FROM redis_lock_guard e WHERE e.name_hash = n.name_hash) FOR UPDATE",
            "(CAST(? AS VARCHAR), CAST(? AS BIGINT))",
            ", ");

    private static final String SOURCE = "redis_lock_guard (name_hash, version, used_in)"
            + " SELECT n.name_hash, n.version, g.version FROM redis_lock_guard g, ";
    private static final String WHILE_GENERATION_LASTS = " WHERE g.name_hash = ? AND g.version = ?";

    final String indexHint;
    private final String insert;
    private final String row;
    private final String separator;

    Dialect(String indexHint, String insert, String row, String separator) {
        this.indexHint = indexHint;
        this.insert = insert;
        this.row = row;
        this.separator = separator;
    }

    static Dialect of(String product) {
        return switch (product) {
            case "PostgreSQL" -> POSTGRESQL;
            case "MySQL", "MariaDB" -> MYSQL;
            case "H2" -> H2;
            default ->
                throw new IllegalStateException(
                        "The commit guard works on PostgreSQL, MySQL, MariaDB and H2, but not on " + product
                                + ". List the other managers in redis-lock.commit-guard.transaction-managers");
        };
    }

    /** Inserts the missing rows. It locks the generation's row, so that the generation cannot end before the commit. */
    String insert(int rows) {
        return insert.formatted(String.join(separator, Collections.nCopies(rows, row)));
    }

    /** Inserts one generation's row unless it is there. */
    String insertGeneration() {
        String values = " INTO redis_lock_guard (name_hash, version, used_in) VALUES (?, ?, 0)";
        return switch (this) {
            case POSTGRESQL -> "INSERT" + values + " ON CONFLICT DO NOTHING";
            case MYSQL -> "INSERT IGNORE" + values;
            case H2 -> "INSERT" + values;
        };
    }
}
