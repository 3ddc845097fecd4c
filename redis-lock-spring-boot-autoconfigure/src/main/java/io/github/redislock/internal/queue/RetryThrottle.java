package io.github.redislock.internal.queue;

import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;

/**
 * Keeps the retries of very many waiters from crowding out everything else. Retries for busy locks slow down as their
 * number grows. Retries after a failure go a few at a time, so that a Redis that is slow or has just come back serves
 * new calls at once.
 */
final class RetryThrottle {
    /** That is 10,000 retries a second in all. */
    static final long PAUSE_FOR_EACH_NAME = TimeUnit.MICROSECONDS.toNanos(100);

    private static final int MOST_UNDER_WAY = 8;

    /** After this a retry no longer counts as under way, so that a silent Cluster shard does not stop the others. */
    private static final long LONGEST_TURN = TimeUnit.MILLISECONDS.toNanos(250);

    /** How many contenders have had to wait. */
    final LongAdder retrying = new LongAdder();

    private final Clock clock;
    private final Set<Contender> throttled = new LinkedHashSet<>();
    private int underWay;
    private boolean admissionPlanned;

    RetryThrottle(Clock clock) {
        this.clock = clock;
    }

    long shortestPause() {
        return retrying.sum() * PAUSE_FOR_EACH_NAME;
    }

    synchronized void add(Contender contender) {
        throttled.add(contender);
        planAdmission();
    }

    synchronized void remove(Contender contender) {
        throttled.remove(contender);
    }

    private synchronized void retryIsOver() {
        underWay--;
        planAdmission();
    }

    /** Through the clock, as retries that each fail at once would otherwise overflow the stack. */
    private void planAdmission() {
        if (!admissionPlanned && underWay < MOST_UNDER_WAY && !throttled.isEmpty()) {
            admissionPlanned = true;
            clock.at(clock.now(), this::admit);
        }
    }

    private void admit() {
        List<Contender> admitted = new ArrayList<>();
        synchronized (this) {
            admissionPlanned = false;
            for (Iterator<Contender> next = throttled.iterator();
                    underWay < MOST_UNDER_WAY && next.hasNext();
                    underWay++) {
                admitted.add(next.next());
                next.remove();
            }
        }
        for (Contender contender : admitted) {
            CompletableFuture<Boolean> over = new CompletableFuture<>();
            Futures.when(over, (answered, failure) -> retryIsOver());
            contender.lock.step(() -> contender.admitted(() -> over.complete(true)));
            clock.orElse(over, clock.now() + LONGEST_TURN, false);
        }
    }
}
