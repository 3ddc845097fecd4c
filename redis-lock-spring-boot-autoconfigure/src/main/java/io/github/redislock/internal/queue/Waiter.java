package io.github.redislock.internal.queue;

import io.github.redislock.internal.lease.Tenure;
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
    void deliver(Tenure tenure, Queues queues) {
        if (!terms().fenced() || tenure.fence() != 0) {
            grant(tenure);
            return;
        }
        CompletableFuture<Long> drawn = tenure.drawFence(request.deadline());
        Futures.when(outcome, (result, cancellation) -> drawn.cancel(false));
        Futures.when(drawn, (token, cause) -> {
            if (token != null && token != 0) {
                grant(tenure);
                return;
            }
            tenure.discard();
            if (cause == null && queues.clock.now() < request.waitEnd()) {
                queues.enqueue(tenure.key(), this, false);
            } else {
                outcome.complete(new Outcome.Unavailable(tenure.key(), "Redis gave no fencing token", cause));
            }
        });
    }

    private void grant(Tenure tenure) {
        if (!outcome.complete(new Outcome.Granted(List.of(tenure)))) {
            tenure.discard();
        }
    }
}
