package io.github.redislock.faultrun.check;

import io.github.redislock.faultrun.check.Violation.Rule;
import io.github.redislock.faultrun.history.Event.Ending;
import io.github.redislock.faultrun.history.Event.Waited;
import io.github.redislock.faultrun.history.History;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A caller is told "busy" only if another call got the name, or may have left its key behind. */
final class BusyAnswers {
    /** How long a key can outlast the wait that made it: the longest work, and then the longest ttl. */
    private static final long KEY_LIFE = Duration.ofSeconds(20).toNanos();

    private BusyAnswers() {}

    static Stream<Violation> untrue(History history, Disturbances disturbances) {
        Map<String, List<Waited>> byName =
                history.all(Waited.class).stream().collect(Collectors.groupingBy(Waited::name));
        return byName.values().stream()
                .flatMap(waits -> waits.stream()
                        .filter(wait -> wait.ending() == Ending.BUSY)
                        .filter(busy -> waits.stream().noneMatch(other -> explains(other, busy, disturbances))))
                // A call that is under way when its worker is killed leaves no record.
                .filter(busy -> !disturbances.killedAnother(busy.worker(), busy.since() - KEY_LIFE, busy.time()))
                .map(busy -> new Violation(Rule.BUSY_NEEDS_A_HOLDER, busy.time(), busy.toString()));
    }

    private static boolean explains(Waited other, Waited busy, Disturbances disturbances) {
        if (other.since() > busy.time() || other.time() < busy.since() - KEY_LIFE) {
            return false;
        }
        return switch (other.ending()) {
            case GRANTED, UNCLEAR -> true;
            case UNAVAILABLE -> disturbances.couldOrphan(other.worker(), other.since(), other.time());
            case BUSY -> false;
        };
    }
}
