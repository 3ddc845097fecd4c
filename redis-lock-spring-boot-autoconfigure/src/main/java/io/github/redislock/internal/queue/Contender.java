package io.github.redislock.internal.queue;

import io.github.redislock.internal.Chain;
import io.github.redislock.internal.lease.HeldKey;
import io.github.redislock.internal.lease.LeaseKeeper;
import io.github.redislock.internal.lease.Terms;
import io.github.redislock.internal.store.LockStore;
import io.github.redislock.internal.store.LockStore.Answer;
import io.github.redislock.internal.store.LockStore.Failure;
import io.github.redislock.internal.store.LockStore.Grant;
import io.github.redislock.internal.store.LockStore.Place;
import io.github.redislock.internal.store.Token;
import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One token's attempts to get a lock from Redis, for whoever heads the local queue.
 *
 * <pre>
 * State        Meaning                                       Next
 * PAUSED       Waits for a retry, a prompt or a grant        ASKING; THROTTLED after a failure; ENDED
 * THROTTLED    Waits for room in the {@link RetryThrottle}   ASKING; ENDED
 * ASKING       One attempt is under way                      PAUSED; ASKING; WITHDRAWING; ENDED
 * WITHDRAWING  Given up while an attempt was under way.      ENDED. It is undone only then, so that the
 *                                                            attempt cannot take the lock after the undoing.
 * ENDED        Has won, or was given up and undone
 * </pre>
 *
 * <p>It wins only with the full ttl in Redis, and where replicas must acknowledge, only once they have. Otherwise it
 * makes another attempt, which finds the lock if it still belongs to this token.
 *
 * <p>The lock's monitor guards all state. Requests go out through {@link LocalLock#later}, and their answers come back
 * through {@link LocalLock#step}.
 */
final class Contender extends Chain.Element<Contender> {
    private static final long MILLISECOND = TimeUnit.MILLISECONDS.toNanos(1);

    private enum State {
        PAUSED,
        THROTTLED,
        ASKING,
        WITHDRAWING,
        ENDED
    }

    /** Why an attempt is made. */
    private enum Occasion {
        /** Something has happened in this instance, such as a call or a release. */
        EVENT,
        /** Redis has asked for it. */
        PROMPT,
        TIMER
    }

    final LocalLock lock;
    final Terms terms;

    /** The request that this contender was made for. Later waiters that inherit it keep its place in Redis. */
    final Request maker;

    /** When it counts as having joined the queue in Redis. */
    final long arrival;

    private final LocalLocks locks;
    private final WaiterQueue waiters;
    private final Token token;

    private volatile State state = State.PAUSED;
    private Clock.Alarm alarm = Clock.Alarm.NONE;
    private Occasion occasion = Occasion.EVENT;
    private int attempt;
    private long sentAt;
    private int pauses;
    private int failuresInARow;

    /** The life of its place in Redis, or 0 if it has never asked for one. */
    private long placeLife;

    private boolean askedWithReplicas;
    private boolean leftTraces;

    /** A prompt or a grant that came while an attempt was under way. */
    private @Nullable Runnable news;

    Contender(LocalLocks locks, LocalLock lock, WaiterQueue waiters, Request maker) {
        this.locks = locks;
        this.lock = lock;
        this.waiters = waiters;
        this.maker = maker;
        this.terms = maker.terms();
        this.arrival = maker.seniority() > 0 ? maker.arrival() : locks.clock.now();
        this.token = locks.values.newToken(lock.key, terms.mode());
    }

    boolean isPlaced() {
        return placeLife > 0;
    }

    /** Whether a request that was sent at or before this time is still under way. */
    boolean isOutSince(long time) {
        return state == State.ASKING && sentAt <= time;
    }

    /** Makes the first attempt. That is a plain {@code SET}, unless it is likely to fail or a script is needed. */
    void start(boolean contended, boolean mayBlock) {
        if (contended || maker.seniority() > 0 || !terms.mode().isExclusive() || terms.fenced()) {
            attempt();
            return;
        }
        send(() -> locks.store
                .set(token, terms.firstTtl(), mayBlock, this::isAsking)
                .thenApply(set -> new Answer(set, null, 0, -1)));
    }

    /** Asks Redis now, unless a request is under way or it is throttled. */
    void attempt() {
        if (state == State.PAUSED) {
            ask(Occasion.EVENT, null);
        }
    }

    /** Redis asks for an attempt. */
    void prompted() {
        if (state == State.ASKING) {
            news = news != null ? news : this::prompted;
        } else if (isResting()) {
            ask(Occasion.PROMPT, null);
        }
    }

    void granted(Grant grant) {
        if (state == State.ASKING) {
            news = () -> granted(grant);
        } else if (isResting()) {
            long deadline = LeaseKeeper.validUntil(sentAt, grant.life());
            // Only the time of the latest attempt is kept.
            if (grant.attempt() == attempt
                    && deadline - locks.clock.now() > terms.firstTtl() / 10 * 9
                    && !needsAcknowledgement()) {
                win(grant.value(), deadline, grant.fence(), true);
            } else {
                ask(Occasion.PROMPT, null);
            }
        }
    }

    /** Called when the throttle has room for the retry. {@code over} must be run when the retry has ended. */
    void admitted(Runnable over) {
        if (state == State.THROTTLED) {
            ask(Occasion.TIMER, over);
        } else {
            lock.later(over);
        }
    }

    /** Gives up the place in Redis, and the lock if it was granted meanwhile. */
    void abandon() {
        if (state == State.ASKING) {
            end(State.WITHDRAWING);
            locks.unsettled.increment();
        } else {
            end(State.ENDED);
            undo();
        }
    }

    private boolean isResting() {
        return state == State.PAUSED || state == State.THROTTLED;
    }

    private void ask(Occasion why, @Nullable Runnable afterwards) {
        occasion = why;
        Place place = wantsPlace() ? nextPlace() : null;
        boolean fenced = waiters.head().terms().fenced();
        askedWithReplicas = locks.store.needsAcknowledgement(lock.key);
        send(() -> {
            CompletableFuture<Answer> answer =
                    locks.store.acquire(token, terms.firstTtl(), place, fenced, this::isAsking);
            if (afterwards != null) {
                Futures.when(answer, (value, failure) -> afterwards.run());
            }
            return answer;
        });
    }

    private boolean isAsking() {
        return state == State.ASKING;
    }

    /**
     * Checks both now and at the time of the request. A failover may since have replaced the primary that answered with
     * one that has no replicas.
     */
    private boolean needsAcknowledgement() {
        return askedWithReplicas || locks.store.needsAcknowledgement(lock.key);
    }

    private boolean wantsPlace() {
        return locks.handOff && waiters.hasPatientWaiter();
    }

    private Place nextPlace() {
        if (!isPlaced()) {
            locks.placed.put(token.id(), this);
        }
        placeLife = Math.max(LockStore.PLACE_LIFE, 3 * locks.throttle.shortestPause());
        // A ready waiter is granted the full ttl. If it dies, it blocks others as a dead holder does, minimum hold
        // included. So it is ready only where that is likely to save a round trip.
        boolean releaseIsNear =
                occasion == Occasion.PROMPT || (occasion == Occasion.EVENT && locks.handOffsAreFrequent());
        boolean ready = releaseIsNear && placeLife == LockStore.PLACE_LIFE && terms.atLeast() == 0;
        return new Place(attempt + 1, waiters.waitersBehind(this), locks.clock.now() - arrival, placeLife, ready);
    }

    private void send(Supplier<CompletableFuture<Answer>> request) {
        enter(State.ASKING);
        attempt++;
        news = null;
        sentAt = locks.clock.now();
        lock.later(() -> Futures.when(request.get(), (answer, failure) -> lock.step(() -> answered(answer, failure))));
    }

    private void answered(@Nullable Answer answer, @Nullable Throwable failure) {
        leftTraces |= answer != null
                ? answer.taken() || isPlaced()
                : failure == null || locks.store.mayHaveRun(lock.key, failure);
        if (state == State.WITHDRAWING) {
            state = State.ENDED;
            undo();
            lock.later(locks.unsettled::decrement);
            return;
        }
        state = State.PAUSED;
        if (answer == null) {
            failed(Objects.requireNonNull(failure));
            return;
        }
        failuresInARow = 0;
        long deadline = LeaseKeeper.validUntil(sentAt, terms.firstTtl());
        if (answer.taken() && !terms.canBeginWith(deadline - locks.clock.now())) {
            attempt();
        } else if (answer.taken()) {
            boolean metOthers = isPlaced() && (pauses > 0 || (answer.value() != null && !terms.fenced()));
            win(answer.value(), deadline, answer.fence(), metOthers);
        } else if (answer.value() == null && (maker.wantsHolder() || wantsPlace() || needsAcknowledgement())) {
            attempt();
        } else {
            busy(answer);
        }
    }

    private void busy(Answer answer) {
        // Redis sends no message when a key expires, so try again at that time.
        long expiry = answer.ttlMillis() < 0
                ? Clock.FOREVER
                : (Math.min(answer.ttlMillis(), Integer.MAX_VALUE) + 1) * MILLISECOND;
        pause(occasion == Occasion.TIMER ? Math.max(expiry, locks.throttle.shortestPause()) : expiry);
        long askedAt = sentAt;
        if (news != null) {
            news.run();
        }
        if (state != State.ENDED) {
            waiters.busy(askedAt, answer);
        }
    }

    private void failed(Throwable failure) {
        Failure kind = locks.store.classify(failure);
        failuresInARow++;
        if (kind == Failure.REFUSED) {
            pause(Clock.FOREVER);
            waiters.refused("Redis refused a command that locks need", failure);
        } else if (failuresInARow == 1 && kind != Failure.OVERLOADED) {
            // A single failure is usually a connection that had closed unnoticed. The retry goes through the clock, so
            // that a caller that was just interrupted can withdraw first.
            pause(0);
            waiters.faltered(failure);
        } else {
            pause(Clock.FOREVER);
            waiters.failed(failure);
        }
    }

    private void win(@Nullable String value, long deadline, long fence, boolean metOthers) {
        if (lock.blocks(terms.mode())) {
            // Redis has lost a key that this instance holds, and the users of that key do not know yet.
            pause(Clock.FOREVER);
            return;
        }
        end(State.ENDED);
        Token held = value == null ? token : new Token(token.key(), token.mode(), value);
        waiters.won(this, new HeldKey(locks.keeper, lock, held, terms, deadline), fence, metOthers);
    }

    /** Tries again after the retry interval. It tries sooner if the bound is shorter, or to keep its place. */
    private void pause(long bound) {
        enter(State.PAUSED);
        if (pauses++ == 0) {
            locks.throttle.retrying.increment();
        }
        long interval = Math.max(waiters.head().terms().retryInterval(), locks.throttle.shortestPause());
        long pause = Math.min(bound, isPlaced() ? Math.min(interval, placeLife / 3) : interval);
        alarm = locks.clock.at(locks.clock.now() + pause, () -> lock.step(this::retry));
    }

    /** Asks again, through the throttle if the last attempt failed. */
    void retry() {
        if (state == State.PAUSED && failuresInARow == 0) {
            ask(Occasion.TIMER, null);
        } else if (state == State.PAUSED) {
            enter(State.THROTTLED);
            locks.throttle.add(this);
        }
    }

    private void enter(State next) {
        alarm.cancel();
        if (state == State.THROTTLED) {
            locks.throttle.remove(this);
        }
        state = next;
    }

    private void end(State last) {
        enter(last);
        if (pauses > 0) {
            locks.throttle.retrying.decrement();
        }
        if (isPlaced()) {
            locks.placed.remove(token.id());
        }
    }

    private void undo() {
        if (leftTraces) {
            long life = Math.max(terms.firstTtl(), Math.max(placeLife, LockStore.PLACE_LIFE));
            lock.undo(() -> locks.keeper.release(token, life, 0, false, false));
        }
    }
}
