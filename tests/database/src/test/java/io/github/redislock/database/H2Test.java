package io.github.redislock.database;

import org.junit.jupiter.api.Nested;

class H2Test {
    @Nested
    class Defaults extends DefaultsContract {
        Defaults() {
            super(Database.H2);
        }
    }

    @Nested
    class Guarded extends CommitGuardContract {
        Guarded() {
            super(Database.H2);
        }
    }
}
