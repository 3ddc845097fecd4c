package io.github.redislock.faultrun.check;

import io.github.redislock.faultrun.check.Violation.Rule;
import io.github.redislock.faultrun.history.Event;
import io.github.redislock.faultrun.history.Event.Began;
import io.github.redislock.faultrun.history.Event.Lost;
import io.github.redislock.faultrun.history.History;
import java.time.Duration;
import java.util.stream.Stream;

/** A pause shorter than half its ttl must not cost a lease, at its beginning or later. */
final class ShortPauses {
    /** For the scheduler of a busy machine. A lease with less than twice this is not judged. */
    private static final long SLACK = Duration.ofMillis(500).toNanos();

    private ShortPauses() {}

    static Stream<Violation> fatal(History history, Stalls stalls, Disturbances disturbances) {
        Stream<Event> exposed = history.all(Began.class).stream()
                .filter(began ->
                        began.remaining() + stalls.between(began.worker(), began.time() - began.ttl(), began.time())
                                < began.ttl() / 2 - SLACK)
                .map(began -> began);
        Stream<Event> lost = history.all(Lost.class).stream()
                .filter(loss -> !disturbances.failedOver(loss.time() - loss.ttl(), loss.time()))
                .filter(loss -> disturbances.unbrokenSince(loss.worker(), loss.time()).stream()
                        .anyMatch(since -> loss.time() - since < loss.ttl() / 2 - SLACK))
                .map(loss -> loss);
        return Stream.concat(exposed, lost)
                .map(event -> new Violation(Rule.NO_LOSS_IN_A_SHORT_PAUSE, event.time(), event.toString()));
    }
}
