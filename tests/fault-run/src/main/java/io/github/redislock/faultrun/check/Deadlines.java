package io.github.redislock.faultrun.check;

import io.github.redislock.faultrun.check.Violation.Rule;
import io.github.redislock.faultrun.history.Event.Called;
import io.github.redislock.faultrun.history.Event.Ended;
import io.github.redislock.faultrun.history.Event.Returned;
import io.github.redislock.faultrun.history.History;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Every call ends within its limit, counting only the time in which its process ran. */
final class Deadlines {

    /** For the scheduler of a busy machine, whose pauses of one thread no other thread can see. */
    private static final Duration SLACK = Duration.ofMillis(500);

    private Deadlines() {}

    static Stream<Violation> missed(History history, Stalls stalls) {
        record Key(String worker, long id) {}
        Map<Key, Returned> returns = history.all(Returned.class).stream()
                .collect(Collectors.toMap(end -> new Key(end.worker(), end.id()), end -> end));
        Map<String, Long> deaths =
                history.all(Ended.class).stream().collect(Collectors.toMap(Ended::worker, Ended::time, Math::min));
        List<Violation> found = new ArrayList<>();
        for (Called call : history.all(Called.class)) {
            Returned returned = returns.get(new Key(call.worker(), call.id()));
            long end = returned != null ? returned.time() : deaths.getOrDefault(call.worker(), history.end());
            long allowed = call.limit() + SLACK.toNanos();
            if (end - call.time() <= allowed) {
                continue;
            }
            long ran = end - call.time() - stalls.between(call.worker(), call.time(), end);
            if (ran > allowed) {
                String outcome = returned != null ? returned.outcome() : "no return";
                String evidence = "%s ran for %d ms: %s".formatted(call, ran / 1_000_000, outcome);
                found.add(new Violation(Rule.CALLS_MEET_DEADLINES, call.time(), evidence));
            }
        }
        return found.stream();
    }
}
