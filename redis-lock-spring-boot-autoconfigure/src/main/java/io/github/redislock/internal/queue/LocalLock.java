package io.github.redislock.internal.queue;

import io.github.redislock.internal.Chain;
import io.github.redislock.internal.lease.HeldKey;
import io.github.redislock.internal.lease.KeyLease;
import io.github.redislock.internal.lease.Terms;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.Mode;
import io.github.redislock.internal.store.Standing;
import io.github.redislock.internal.store.Token;
import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The state of one name in this instance: its held keys and its {@link WaiterQueue}.
 *
 * <p>Every event is a {@link #step}. A step changes state under the monitor, and the waiter queue then restores its
 * invariants. What the step has left for {@link #later} runs outside the monitor. So nothing is sent, and no future is
 * completed, inside the monitor. An unused lock is removed from the map, and never used again.
 */
final class LocalLock implements HeldKey.Owner {
    private static final String SHUTTING_DOWN = "the lock template is shutting down";

    /** Each has its own place in Redis. When more calls want a name, it is cheaper to pass it among them in memory. */
    private static final int MOST_JOINT_CONTENDERS = 4;

    enum Admission {
        ADMITTED,
        REFUSED,
        RETIRED
    }

    final LockKey key;
    private final LocalLocks locks;
    private final Chain<HeldKey> heldKeys = new Chain<>();

    /** Null while nobody waits, which keeps a held lock small. */
    private @Nullable WaiterQueue waiters;

    /** The {@code lockAll} calls that want this name together with others. Replaced, never changed. */
    private List<JointContender> joint = List.of();

    private @Nullable DeferredActions deferred;
    private int heldWeight;

    /** Whether there are signs that others want the name too, so that a plain {@code SET} would fail. */
    private boolean contended;

    private boolean retired;

    LocalLock(LocalLocks locks, LockKey key) {
        this.locks = locks;
        this.key = key;
    }

    void step(Runnable change) {
        DeferredActions due;
        synchronized (this) {
            change.run();
            if (waiters != null && !waiters.settle(contended)) {
                waiters = null;
            }
            if (waiters == null && heldKeys.isEmpty() && joint.isEmpty() && !retired) {
                retired = true;
                locks.retire(this);
            }
            due = deferred;
            deferred = null;
        }
        if (due != null) {
            due.run(locks);
        }
    }

    void later(Runnable action) {
        deferred().later(action);
    }

    /**
     * Sends this after the step. Waiters that the step has failed are told afterwards, so that they leave nothing in
     * Redis.
     */
    void undo(Supplier<CompletableFuture<?>> undo) {
        deferred().undo(undo);
    }

    void failLater(Waiter waiter, Outcome failure) {
        deferred().fail(waiter, failure);
    }

    /** Returns false if this lock has been retired. */
    boolean add(Waiter waiter, boolean mayBlock) {
        boolean[] admitted = {false};
        step(() -> {
            if (retired) {
                return;
            }
            admitted[0] = true;
            if (locks.isRefusing()) {
                failLater(waiter, new Outcome.Unavailable(key, SHUTTING_DOWN, null));
                return;
            }
            if (waiters == null) {
                waiters = new WaiterQueue(locks, this);
            }
            waiters.add(waiter, mayBlock);
        });
        // Most callers are served by now, and never need an alarm.
        if (admitted[0] && !waiter.outcome.isDone()) {
            withWaiters(waiting -> waiting.watch(waiter));
            Futures.when(waiter.outcome, (outcome, cancellation) -> {
                if (cancellation != null) {
                    withWaiters(waiting -> waiting.remove(waiter));
                }
            });
        }
        return admitted[0];
    }

    /** A joint contender must not pass the local waiters, which may have no place in Redis. */
    synchronized Admission join(JointContender contender) {
        if (retired) {
            return Admission.RETIRED;
        }
        if (waiters != null || joint.size() == MOST_JOINT_CONTENDERS) {
            return Admission.REFUSED;
        }
        joint = joint.isEmpty()
                ? List.of(contender)
                : Stream.concat(joint.stream(), Stream.of(contender)).toList();
        return Admission.ADMITTED;
    }

    void leave(JointContender contender) {
        step(() -> forget(contender));
    }

    /** Returns null, and releases the key, if Redis has lost a key of this name that is still in use here. */
    @Nullable
    KeyLease wonJointly(JointContender contender, Token token, Terms terms, long deadline, boolean metOthers) {
        @Nullable KeyLease[] lease = {null};
        step(() -> {
            forget(contender);
            HeldKey won = new HeldKey(locks.keeper, this, token, terms, deadline);
            if (blocks(terms.mode())) {
                undo(() -> won.release(false, false, false));
            } else {
                won(won, metOthers || locks.handOffsAreFrequent());
                lease[0] = won.open(contender.request.thread(), terms, 0);
            }
        });
        return lease[0];
    }

    /** Whether a joint contender arrived before this request. */
    boolean isWantedJointlyBefore(Request request) {
        return !joint.isEmpty() && joint.stream().anyMatch(each -> each.request.arrival() < request.arrival());
    }

    /** Fails every waiter before it returns, as the clock may be about to stop. */
    void refuseWaiters() {
        while (!requests(1).isEmpty() && locks.isRefusing()) {
            withWaiters(waiting -> waiting.refused(SHUTTING_DOWN, null));
        }
    }

    void won(HeldKey heldKey, boolean metOthers) {
        heldKeys.add(heldKey);
        heldWeight += heldKey.token().mode().weight();
        contended = metOthers;
    }

    @Override
    public CompletableFuture<Standing> left(HeldKey heldKey, KeyLease keyLease, boolean used, boolean mayBlock) {
        CompletableFuture<Standing> held = new CompletableFuture<>();
        step(() -> {
            if (!heldKey.remove(keyLease)
                    || !heldKeys.contains(heldKey)
                    || (waiters != null && waiters.pass(heldKey))) {
                later(() -> held.complete(Standing.HELD));
                return;
            }
            boolean wasBlocked = waiters != null && waiters.isBlocked();
            forget(heldKey);
            contended |= waiters != null || !joint.isEmpty();
            boolean quiet = !contended;
            // A release that blocks would delay the next waiter's attempt, which should follow it at once.
            boolean alone = waiters == null;
            later(() -> Futures.relay(heldKey.release(used, quiet, mayBlock && alone), held));
            if (wasBlocked && waiters != null && !waiters.isBlocked()) {
                waiters.unblocked();
            }
        });
        return held;
    }

    @Override
    public void lost(HeldKey heldKey) {
        step(() -> forget(heldKey));
    }

    @Nullable
    HeldKey newestKey() {
        return heldKeys.last();
    }

    int heldWeight() {
        return heldWeight;
    }

    /** Whether a key that this instance holds excludes this mode, so that there is no need to ask Redis. */
    boolean blocks(Mode mode) {
        HeldKey heldKey = heldKeys.first();
        return heldKey != null && !mode.fitsBeside(heldKey.token().mode(), heldWeight);
    }

    /** Whether other instances could join the local holders that block this mode, and so block it for longer. */
    boolean othersCouldJoinAheadOf(Mode mode) {
        HeldKey heldKey = heldKeys.first();
        if (heldKey == null || heldKey.token().mode().isExclusive()) {
            return false;
        }
        // A single permit gets the next one that is free, and until then instances take turns.
        return !(mode.isSemaphore() && heldKey.token().mode().isSemaphore() && mode.weight() == 1);
    }

    Outcome busyHere(Request request) {
        HeldKey heldKey = heldKeys.first();
        if (heldKey == null || !request.wantsHolder()) {
            return new Outcome.Busy(key, null, -1, false);
        }
        // Only a hint for the message, and not worth a search through thousands of permits.
        boolean bySelf = Stream.of(heldKey, Objects.requireNonNull(heldKeys.last()))
                .flatMap(each -> each.keyLeases().stream())
                .anyMatch(keyLease -> keyLease.thread().equals(request.thread()));
        String value = heldKey.token().mode().isExclusive() ? heldKey.token().value() : null;
        return new Outcome.Busy(key, value, Math.max(0, Clock.millis(heldKey.deadline() - locks.clock.now())), bySelf);
    }

    synchronized List<HeldKey> heldKeys() {
        return heldKeys.copy();
    }

    synchronized int waitingUnseen() {
        return waiters == null ? 0 : waiters.withoutPlace();
    }

    synchronized List<Request> requests(int limit) {
        return waiters == null ? List.of() : waiters.requests(limit);
    }

    private void withWaiters(Consumer<WaiterQueue> change) {
        step(() -> {
            if (waiters != null) {
                change.accept(waiters);
            }
        });
    }

    private void forget(HeldKey heldKey) {
        if (heldKeys.remove(heldKey)) {
            heldWeight -= heldKey.token().mode().weight();
        }
    }

    private void forget(JointContender contender) {
        joint = joint.size() == 1
                ? List.of()
                : joint.stream().filter(each -> !each.equals(contender)).toList();
    }

    private DeferredActions deferred() {
        if (deferred == null) {
            deferred = new DeferredActions();
        }
        return deferred;
    }
}
