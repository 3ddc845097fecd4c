package io.github.redislock.faultrun.check;

import io.github.redislock.faultrun.check.Violation.Rule;
import io.github.redislock.faultrun.history.Event.Due;
import io.github.redislock.faultrun.history.Event.Held;
import io.github.redislock.faultrun.history.History;
import java.time.Duration;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Once the faults are over, every name is held again. */
public final class Progress {

    /** How long after the last fault that may take. */
    public static final Duration LIMIT = Duration.ofSeconds(10);

    private Progress() {}

    /** The longest that a name went unheld after it was due. */
    public static Duration slowest(History history) {
        return Duration.ofNanos(waits(history).mapToLong(Wait::nanos).max().orElse(0));
    }

    static Stream<Violation> missing(History history) {
        return waits(history)
                .filter(wait -> wait.nanos() > LIMIT.toNanos())
                .map(wait -> new Violation(
                        Rule.PROGRESS_RESUMES,
                        wait.due().time(),
                        "%s went unheld for %d ms".formatted(wait.due(), wait.nanos() / 1_000_000)));
    }

    private static Stream<Wait> waits(History history) {
        Map<String, TreeSet<Long>> heldAt = history.all(Held.class).stream()
                .collect(Collectors.groupingBy(
                        Held::name, Collectors.mapping(Held::time, Collectors.toCollection(TreeSet::new))));
        return history.all(Due.class).stream().map(due -> {
            Long next = heldAt.getOrDefault(due.name(), new TreeSet<>()).higher(due.time());
            return new Wait(due, (next != null ? next : history.end()) - due.time());
        });
    }

    private record Wait(Due due, long nanos) {}
}
