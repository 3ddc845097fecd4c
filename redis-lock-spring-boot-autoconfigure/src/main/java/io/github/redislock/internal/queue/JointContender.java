package io.github.redislock.internal.queue;

import io.github.redislock.internal.lease.KeyLease;
import io.github.redislock.internal.lease.LeaseKeeper;
import io.github.redislock.internal.lease.Terms;
import io.github.redislock.internal.store.JointStep;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.LockStore.Place;
import io.github.redislock.internal.store.Token;
import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The attempts of a {@code lockAll} to take all its names in one script. It holds nothing while it waits, so calls for
 * other names are not held up. It waits in the queue of one busy name, and tries again when that name is released.
 *
 * <p>That alone could go on for ever, as the names may never be free together. So it gives up after a short time, and
 * after any failure. The call then queues for its names one by one, which reports every error.
 *
 * <pre>
 * State        Meaning                                    Next
 * PAUSED       Waits for a release or a retry             ASKING; ENDED
 * ASKING       One attempt is under way                   PAUSED; ASKING; WITHDRAWING; ENDED
 * WITHDRAWING  Given up while an attempt was under way    ENDED, once that attempt has been answered
 * ENDED        Has won, or was given up
 * </pre>
 *
 * <p>The monitor guards all state. Only the clock is called under it.
 */
final class JointContender {

    /** Longer than it ever waits, so that its place needs no renewal. */
    private static final long PLACE_LIFE = TimeUnit.MILLISECONDS.toNanos(250);

    private enum State {
        PAUSED,
        ASKING,
        WITHDRAWING,
        ENDED
    }

    /** A lease for each key, or no lease if it gave up. Cancelling gives up too. */
    final CompletableFuture<List<KeyLease>> outcome = new CompletableFuture<>();

    final Request request;

    private final LocalLocks locks;
    private final List<LockKey> keys;
    private final Terms terms;
    private final JointStep step;
    private final long giveUpAt;

    /** All keys get its value. */
    private final Token token;

    private final List<LocalLock> joined = new ArrayList<>();
    private volatile State state = State.ASKING;
    private Clock.Alarm alarm = Clock.Alarm.NONE;
    private int attempt;
    private long sentAt;
    private int placedAt = JointStep.NONE;
    private boolean promptedMeanwhile;

    JointContender(LocalLocks locks, List<LockKey> keys, Request request, Terms terms, JointStep step, long giveUpAt) {
        this.locks = locks;
        this.keys = keys;
        this.request = request;
        this.terms = terms;
        this.step = step;
        this.giveUpAt = giveUpAt;
        this.token = locks.values.newToken(keys.get(0), terms.mode());
    }

    void start() {
        for (LockKey key : keys) {
            LocalLock lock = locks.join(key, this);
            if (lock == null) {
                joined.forEach(each -> each.leave(this));
                outcome.complete(List.of());
                return;
            }
            joined.add(lock);
        }
        locks.waiting.increment();
        locks.jointContenders.put(token.id(), this);
        ask();
        locks.clock.orElse(outcome, request.deadline(), List.of());
        Futures.when(outcome, (leases, cancellation) -> giveUp(true));
        if (locks.isRefusing()) {
            outcome.complete(List.of());
        }
    }

    /** Whether it has met a busy name. */
    synchronized boolean hasWaited() {
        return placedAt != JointStep.NONE;
    }

    /** Redis asks for an attempt. {@code ofAttempt} left the place that the message is about; 0 if not known. */
    void prompted(int ofAttempt) {
        synchronized (this) {
            if (ofAttempt != 0 && ofAttempt != attempt) {
                return;
            }
            promptedMeanwhile = true;
        }
        retry();
    }

    private void retry() {
        synchronized (this) {
            if (state != State.PAUSED) {
                return;
            }
            alarm.cancel();
            state = State.ASKING;
        }
        ask();
    }

    private void ask() {
        Place place;
        int formerPlace;
        synchronized (this) {
            sentAt = locks.clock.now();
            promptedMeanwhile = false;
            formerPlace = placedAt;
            place = new Place(++attempt, 1, sentAt - request.start(), PLACE_LIFE, false);
        }
        Futures.when(
                step.attempt(token.value(), terms.firstTtl(), formerPlace, place, () -> state == State.ASKING),
                this::answered);
    }

    private void answered(JointStep.@Nullable Answer answer, @Nullable Throwable failure) {
        boolean mayHold =
                answer != null ? answer.taken() : locks.store.mayHaveRun(token.key(), Objects.requireNonNull(failure));
        Runnable next;
        synchronized (this) {
            long now = locks.clock.now();
            long deadline = LeaseKeeper.validUntil(sentAt, terms.firstTtl());
            boolean withdrawn = state == State.WITHDRAWING;
            boolean busy = answer != null && !answer.taken();
            placedAt = answer != null && busy ? answer.busyAt() : placedAt;
            state = State.ENDED;
            if (withdrawn) {
                next = () -> {
                    var unused = undo(mayHold);
                    locks.unsettled.decrement();
                };
            } else if (busy && now < giveUpAt) {
                state = State.PAUSED;
                // Redis sends no message when a key expires, or when a hand-written lock is released.
                long retryAt = now + terms.retryInterval();
                alarm = retryAt < giveUpAt
                        ? locks.clock.at(retryAt, this::retry)
                        : locks.clock.at(giveUpAt, () -> giveUp(false));
                next = promptedMeanwhile ? this::retry : () -> {};
            } else if (answer != null && answer.taken() && terms.canBeginWith(deadline - now)) {
                next = () -> win(deadline, answer.metOthers());
            } else {
                next = () -> fallBack(mayHold);
            }
        }
        next.run();
    }

    private void win(long deadline, boolean metOthers) {
        unregister();
        List<KeyLease> leases = new ArrayList<>(keys.size());
        for (LocalLock lock : joined) {
            KeyLease lease = lock.wonJointly(this, tokenFor(lock.key), terms, deadline, metOthers);
            if (lease != null) {
                leases.add(lease);
            }
        }
        if (leases.size() < keys.size() || !outcome.complete(leases)) {
            leases.forEach(KeyLease::discard);
            outcome.complete(List.of());
        }
    }

    /** @param atOnce whether to give up an attempt that is under way too, because nobody waits for it any more */
    private void giveUp(boolean atOnce) {
        Runnable next = () -> {};
        synchronized (this) {
            if (state == State.PAUSED) {
                alarm.cancel();
                state = State.ENDED;
                next = () -> fallBack(false);
            } else if (state == State.ASKING && atOnce) {
                state = State.WITHDRAWING;
                locks.unsettled.increment();
                next = this::leaveAll;
            }
        }
        next.run();
    }

    private void fallBack(boolean mayHold) {
        CompletableFuture<Void> undone = undo(mayHold);
        if (mayHold) {
            // The call must not take its own keys for another holder's.
            Futures.when(undone, (done, failure) -> outcome.complete(List.of()));
        } else {
            outcome.complete(List.of());
        }
        leaveAll();
    }

    /** Gives up its place, and the keys if it may hold them. No attempt is under way. */
    private CompletableFuture<Void> undo(boolean mayHold) {
        List<LockKey> traces = mayHold ? keys : hasWaited() ? List.of(keys.get(placedAt)) : List.of();
        long life = Math.max(terms.firstTtl(), PLACE_LIFE);
        return Futures.all(traces.stream()
                .map(key -> locks.keeper.release(tokenFor(key), life, 0, false, false))
                .toList());
    }

    private void leaveAll() {
        unregister();
        joined.forEach(lock -> lock.leave(this));
    }

    private void unregister() {
        locks.jointContenders.remove(token.id());
        locks.waiting.decrement();
    }

    private Token tokenFor(LockKey key) {
        return new Token(key, token.mode(), token.value());
    }
}
