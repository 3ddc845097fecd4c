package io.github.redislock.database;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

@Tag("wide")
class MySqlTest {
    @Nested
    class Defaults extends SnapshotContract {
        Defaults() {
            super(Database.MYSQL);
        }
    }

    @Nested
    class Guarded extends CommitGuardContract {
        Guarded() {
            super(Database.MYSQL);
        }
    }
}
