package io.github.redislock.internal.guard;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The two generations that have not ended. A generation is a period of time. Each is a row of the table, and its number
 * is that row's version.
 *
 * <p>Generations make the clean-up safe without relying on a clock. The danger is this: a transaction finds no row for
 * a name, another one inserts the row and commits, and the clean-up deletes it. The first transaction could then insert
 * the row and commit too. Two rules prevent that. A row is deleted only after every generation that existed at its last
 * write has ended. And a transaction can insert a row only while the generation that it read has not ended.
 */
record Generations(Generation older, Generation newest) {
    static final List<String> ROWS = List.of("generation-a", "generation-b");

    /** Numbers are times in microseconds. A wrong clock changes only how often the clean-up runs. */
    record Generation(String row, long number) {}

    /** Null unless both rows are among the versions. */
    static @Nullable Generations in(Map<String, Long> versions) {
        List<Generation> found = ROWS.stream()
                .flatMap(row -> Stream.ofNullable(versions.get(row)).map(number -> new Generation(row, number)))
                .sorted(Comparator.comparingLong(Generation::number))
                .toList();
        return found.size() == 2 ? new Generations(found.get(0), found.get(1)) : null;
    }

    /** The random digits let {@link #ofSameTableAs} tell two databases apart. */
    static long numberForNow() {
        return System.currentTimeMillis() * 1000 + ThreadLocalRandom.current().nextInt(1000);
    }

    boolean newestIsOlderThan(Duration age) {
        return numberForNow() - newest.number() >= age.toMillis() * 1000;
    }

    /** Two data sources may lead to one database. */
    boolean ofSameTableAs(Generations other) {
        return newest.equals(other.newest) || newest.equals(other.older) || older.equals(other.newest);
    }
}
