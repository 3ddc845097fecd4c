package io.github.redislock.benchmarks;

import java.util.List;

/** What one call locks. The names are sorted, which spares the peers from deadlock. */
record Request(Mode mode, List<String> names) {

    String name() {
        return names.get(0);
    }
}
