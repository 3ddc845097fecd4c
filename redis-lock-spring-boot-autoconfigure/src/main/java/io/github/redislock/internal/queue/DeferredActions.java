package io.github.redislock.internal.queue;

import io.github.redislock.internal.time.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** What one step of a queue leaves to be done outside its monitor. */
final class DeferredActions {
    private final List<Runnable> actions = new ArrayList<>(2);
    private final List<CompletableFuture<?>> undoing = new ArrayList<>();
    private final List<Failure> failures = new ArrayList<>();

    void later(Runnable action) {
        actions.add(action);
    }

    void undo(Supplier<CompletableFuture<?>> undo) {
        actions.add(() -> undoing.add(undo.get()));
    }

    void fail(Waiter waiter, Outcome outcome) {
        failures.add(new Failure(waiter, outcome));
    }

    void run(LocalLocks locks) {
        actions.forEach(Runnable::run);
        if (failures.isEmpty()) {
            return;
        }
        CompletableFuture<Void> undone = Futures.all(undoing);
        for (Failure failure : failures) {
            CompletableFuture<Outcome> outcome = failure.waiter().outcome;
            Futures.when(undone, (done, error) -> outcome.complete(failure.outcome()));
            long deadline = Math.min(failure.waiter().request.deadline(), locks.clock.now() + locks.commandTimeout);
            locks.clock.orElse(outcome, deadline, failure.outcome());
        }
    }

    private record Failure(Waiter waiter, Outcome outcome) {}
}
