package io.github.redislock.database;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

@Tag("wide")
class PostgresTest {
    @Nested
    class Defaults extends DefaultsContract {
        Defaults() {
            super(Database.POSTGRESQL);
        }
    }

    @Nested
    class Guarded extends CommitGuardContract {
        Guarded() {
            super(Database.POSTGRESQL);
        }
    }
}
