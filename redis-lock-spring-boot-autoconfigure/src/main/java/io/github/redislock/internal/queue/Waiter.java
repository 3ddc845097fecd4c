package io.github.redislock.internal.queue;

import io.github.redislock.internal.Chain;
import io.github.redislock.internal.lease.Tenure;
import io.github.redislock.internal.lease.Terms;
import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A request in a {@link LockQueue}, whose monitor guards the fields that change. */
final class Waiter extends Chain.Element<Waiter> {
    final Request request;
    final CompletableFuture<Outcome> outcome = new CompletableFuture<>();
    Clock.Alarm alarm = Clock.Alarm.NONE;

    boolean admitted;

    Waiter(Request request) {
        this.request = request;
    }

    Terms terms() {
        return request.terms();
    }

    /** Hands over the lease, first drawing its fencing token if that was asked for and did not come with it. */
    void deliver(Tenure tenure, long fenceDeadline) {
        if (!terms().fenced() || tenure.fence() != 0) {
            grant(tenure);
            return;
        }
        Futures.when(tenure.drawFence(Math.min(fenceDeadline, request.deadline())), (token, cause) -> {
            if (token != null && token != 0) {
                grant(tenure);
            } else {
                tenure.discard();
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
