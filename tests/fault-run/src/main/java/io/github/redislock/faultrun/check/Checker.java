package io.github.redislock.faultrun.check;

import io.github.redislock.faultrun.check.Violation.Rule;
import io.github.redislock.faultrun.history.Event.LeftOver;
import io.github.redislock.faultrun.history.Event.Misbehaved;
import io.github.redislock.faultrun.history.History;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Applies every rule to a history. */
public final class Checker {

    private Checker() {}

    /** The violations in order of time, for workers whose leases have this ttl. */
    public static List<Violation> check(History history, Duration ttl) {
        Beliefs beliefs = new Beliefs(history);
        Stalls stalls = new Stalls(history);
        Disturbances disturbances = new Disturbances(history);
        return Stream.of(
                        beliefs.conflicts(),
                        beliefs.fallingTokens(),
                        Writes.lost(history),
                        Deadlines.missed(history, stalls),
                        Progress.missing(history),
                        Losses.unexplained(history, stalls, ttl),
                        ShortPauses.fatal(history, stalls, disturbances),
                        Order.broken(history, disturbances),
                        BusyAnswers.untrue(history, disturbances),
                        history.all(Misbehaved.class).stream()
                                .map(event -> new Violation(Rule.API_CONTRACT, event.time(), event.toString())),
                        history.all(LeftOver.class).stream()
                                .map(event -> new Violation(Rule.NOTHING_LEFT_OVER, event.time(), event.toString())))
                .flatMap(Function.identity())
                .sorted(Comparator.comparingLong(Violation::time))
                .toList();
    }
}
