package io.github.redislock.internal.queue;

import io.github.redislock.internal.Chain;
import io.github.redislock.internal.lease.Hold;
import io.github.redislock.internal.lease.Tenure;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.Mode;
import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Everything that this instance has and wants of one name: its holds, and a {@link Line} of waiters.
 *
 * <p>Every event is a {@link #step}. It changes state under the monitor, the line then restores its invariants, and what
 * the step has left for {@link #later} runs outside the monitor: nothing is sent, and no future completed, inside it. An
 * empty queue is retired from the map, and never used again.
 */
final class LockQueue implements Hold.Owner {
    final LockKey key;
    private final Queues queues;
    private final Chain<Hold> holds = new Chain<>();

    /** Null while nobody waits, which keeps a held lock small. */
    private @Nullable Line line;

    private @Nullable Effects effects;
    private boolean contended;
    private boolean retired;

    LockQueue(Queues queues, LockKey key) {
        this.queues = queues;
        this.key = key;
    }

    void step(Runnable change) {
        Effects due;
        synchronized (this) {
            change.run();
            if (line != null && !line.settle(contended)) {
                line = null;
            }
            if (line == null && holds.isEmpty() && !retired) {
                retired = true;
                queues.retire(this);
            }
            due = effects;
            effects = null;
        }
        if (due != null) {
            due.run(queues);
        }
    }

    void later(Runnable action) {
        effects().later(action);
    }

    /** Sends this after the step. Waiters that the step has failed hear of it only then, with nothing left in Redis. */
    void undo(Supplier<CompletableFuture<?>> undo) {
        effects().undo(undo);
    }

    void failLater(Waiter waiter, Outcome failure) {
        effects().fail(waiter, failure);
    }

    /** Returns false if the queue has been retired. */
    boolean add(Waiter waiter, boolean mayBlock) {
        boolean[] admitted = {false};
        step(() -> {
            if (retired) {
                return;
            }
            admitted[0] = true;
            if (queues.isRefusing()) {
                failLater(waiter, shuttingDown());
                return;
            }
            if (line == null) {
                line = new Line(queues, this);
            }
            line.add(waiter, mayBlock);
        });
        // Most callers are served by now, and never need an alarm.
        if (admitted[0] && !waiter.outcome.isDone()) {
            withLine(waiting -> waiting.watch(waiter));
            Futures.when(waiter.outcome, (outcome, cancellation) -> {
                if (cancellation != null) {
                    withLine(waiting -> waiting.remove(waiter));
                }
            });
        }
        return admitted[0];
    }

    void refuseWaiters() {
        withLine(waiting -> waiting.failAll(shuttingDown()));
    }

    void won(Hold hold, boolean metOthers) {
        holds.add(hold);
        contended = metOthers;
        later(hold::start);
    }

    @Override
    public CompletableFuture<Boolean> left(Hold hold, Tenure tenure, boolean used) {
        CompletableFuture<Boolean> held = new CompletableFuture<>();
        step(() -> {
            if (!hold.remove(tenure) || !holds.contains(hold) || (line != null && line.pass(hold))) {
                later(() -> held.complete(true));
                return;
            }
            holds.remove(hold);
            contended |= line != null;
            boolean quiet = !contended;
            later(() -> Futures.relay(hold.release(used, quiet), held));
        });
        return held;
    }

    @Override
    public void lost(Hold hold) {
        step(() -> holds.remove(hold));
    }

    @Nullable
    Hold newestHold() {
        return holds.last();
    }

    int holdCount() {
        return holds.size();
    }

    /** Whether a local hold keeps this mode out, so that there is no need to ask Redis. */
    boolean blocks(Mode mode) {
        Hold hold = holds.first();
        return hold != null && !mode.fitsBeside(hold.token().mode(), holds.size());
    }

    Outcome busyHere(Request request) {
        Hold hold = holds.first();
        if (hold == null || !request.wantsHolder()) {
            return new Outcome.Busy(key, null, -1, false);
        }
        boolean bySelf = holds().stream()
                .flatMap(each -> each.tenures().stream())
                .anyMatch(tenure -> tenure.thread().equals(request.thread()));
        String value = hold.token().mode().isExclusive() ? hold.token().value() : null;
        return new Outcome.Busy(key, value, Math.max(0, Clock.millis(hold.deadline() - queues.clock.now())), bySelf);
    }

    synchronized List<Hold> holds() {
        return holds.copy();
    }

    synchronized int waitingUnseen() {
        return line == null ? 0 : line.withoutPlace();
    }

    synchronized List<Request> requests() {
        return line == null ? List.of() : line.requests();
    }

    private void withLine(Consumer<Line> change) {
        step(() -> {
            if (line != null) {
                change.accept(line);
            }
        });
    }

    private Outcome shuttingDown() {
        return new Outcome.Unavailable(key, "the lock template is shutting down", null);
    }

    private Effects effects() {
        if (effects == null) {
            effects = new Effects();
        }
        return effects;
    }
}
