package io.github.redislock.faultrun.check;

import io.github.redislock.faultrun.check.Violation.Rule;
import io.github.redislock.faultrun.history.Event;
import io.github.redislock.faultrun.history.Event.Injected;
import io.github.redislock.faultrun.history.Event.Lost;
import io.github.redislock.faultrun.history.Event.RoundOver;
import io.github.redislock.faultrun.history.History;
import java.time.Duration;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A lease is lost only after a fault that reached its worker, or a stall of that worker or of the run, which carries the
 * links. Resharding, a script flush and the faults of other workers are no excuse.
 */
final class Losses {

    private Losses() {}

    static Stream<Violation> unexplained(History history, Stalls stalls, Duration ttl) {
        List<Injected> faults = history.all(Injected.class).stream()
                .filter(fault -> !fault.harmless())
                .toList();
        TreeSet<Long> roundEnds = history.all(RoundOver.class).stream()
                .map(RoundOver::time)
                .collect(Collectors.toCollection(TreeSet::new));
        return history.all(Lost.class).stream()
                .filter(lost -> {
                    long from = lost.time() - ttl.toNanos();
                    // A fault counts until its round is over, as the client takes time to recover from it.
                    Long calm = roundEnds.floor(from);
                    boolean hit = faults.stream()
                            .filter(fault -> fault.target().equals(lost.worker())
                                    || fault.target().equals(Event.RUN))
                            .anyMatch(fault -> fault.time() <= lost.time() && (calm == null || fault.time() > calm));
                    return !hit
                            && stalls.between(lost.worker(), from, lost.time()) == 0
                            && stalls.between(Event.RUN, from, lost.time()) == 0;
                })
                .map(lost -> new Violation(Rule.NO_LOSS_WITHOUT_CAUSE, lost.time(), lost.toString()));
    }
}
