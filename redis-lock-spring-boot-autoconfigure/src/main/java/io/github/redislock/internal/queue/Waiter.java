package io.github.redislock.internal.queue;

import io.github.redislock.internal.lease.KeyLease;
import io.github.redislock.internal.lease.Terms;
import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A request in a {@link LocalLock}, whose monitor guards the fields that change. */
final class Waiter {
    static final Comparator<Waiter> BY_ARRIVAL = Comparator.<Waiter>comparingLong(waiter -> waiter.request.arrival())
            .thenComparingLong(waiter -> waiter.number);

    final Request request;
    final CompletableFuture<Outcome> outcome = new CompletableFuture<>();
    Clock.Alarm alarm = Clock.Alarm.NONE;

    /** The queue that it stands in, if any, and how many had joined that before it. */
    @Nullable
    WaiterQueue queue;

    long number;

    Waiter(Request request) {
        this.request = request;
    }

    Terms terms() {
        return request.terms();
    }

    /** Hands over the lease, first drawing its fencing token if that was asked for and did not come with it. */
    void deliver(KeyLease keyLease, LocalLocks locks) {
        if (!terms().fenced() || keyLease.fence() != 0) {
            grant(keyLease);
            return;
        }
        CompletableFuture<Long> drawn = keyLease.drawFence(request.deadline());
        Futures.when(outcome, (result, cancellation) -> drawn.cancel(false));
        Futures.when(drawn, (token, cause) -> {
            if (token != null && token != 0) {
                grant(keyLease);
                return;
            }
            keyLease.discard();
            if (cause == null && locks.clock.now() < request.waitEnd()) {
                locks.enqueue(keyLease.key(), this, false);
            } else {
                outcome.complete(new Outcome.Unavailable(keyLease.key(), "Redis gave no fencing token", cause));
            }
        });
    }

    private void grant(KeyLease keyLease) {
        if (!outcome.complete(new Outcome.Granted(List.of(keyLease)))) {
            keyLease.discard();
        }
    }
}
