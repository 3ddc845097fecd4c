package io.github.redislock.database;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

@Tag("wide")
class MariaDbTest {
    @Nested
    class Defaults extends SnapshotContract {
        Defaults() {
            super(Database.MARIADB);
        }
    }

    @Nested
    class Guarded extends CommitGuardContract {
        Guarded() {
            super(Database.MARIADB);
        }
    }
}
