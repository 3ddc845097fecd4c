package io.github.redislock.faultrun.check;

import io.github.redislock.faultrun.check.Violation.Rule;
import io.github.redislock.faultrun.history.Event.Ending;
import io.github.redislock.faultrun.history.Event.Waited;
import io.github.redislock.faultrun.history.History;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** An undisturbed caller is not passed twice by later ones. Once is allowed: a {@code SET} can meet an expiry. */
final class Order {
    /** How much later a caller must be to count as later, on a busy machine. */
    private static final long MARGIN = Duration.ofMillis(250).toNanos();

    private Order() {}

    static Stream<Violation> broken(History history, Disturbances disturbances) {
        List<Waited> waits =
                history.all(Waited.class).stream().filter(Waited::inOrder).toList();
        List<Violation> found = new ArrayList<>();
        for (Waited wait : waits) {
            List<Waited> passing = waits.stream()
                    .filter(other -> other.ending() == Ending.GRANTED
                            && other.since() > wait.since() + MARGIN
                            && other.time() < wait.time()
                            && other.name().equals(wait.name()))
                    .limit(2)
                    .toList();
            if (passing.size() == 2
                    && !disturbances.reached(
                            wait.worker(), wait.since(), passing.get(1).time())) {
                found.add(new Violation(Rule.NOBODY_IS_OVERTAKEN, wait.time(), wait + " was passed by " + passing));
            }
        }
        return found.stream();
    }
}
