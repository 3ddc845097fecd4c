package io.github.redislock.internal.queue;

import io.github.redislock.internal.Chain;
import io.github.redislock.internal.lease.Hold;
import io.github.redislock.internal.lease.Keeper;
import io.github.redislock.internal.lease.Terms;
import io.github.redislock.internal.store.LockStore;
import io.github.redislock.internal.store.LockStore.Answer;
import io.github.redislock.internal.store.LockStore.Place;
import io.github.redislock.internal.store.Token;
import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One token's attempts to get a lock from Redis, for whoever heads the local queue. It has one request under way at most,
 * and is undone only when no attempt is, so that no attempt can take the lock after the undoing.
 *
 * <p>The queue's monitor guards all state. Requests go out through {@link LockQueue#later}, and their answers come back
 * through {@link LockQueue#step}.
 */
final class Claim extends Chain.Element<Claim> {
    private static final long PLACE_REFRESH = LockStore.PLACE_LIFE / 3;
    private static final long MILLISECOND = TimeUnit.MILLISECONDS.toNanos(1);

    private enum State {
        IDLE,
        ATTEMPTING,
        CONFIRMING
    }

    final LockQueue queue;
    final Terms terms;
    private final Queues queues;
    private final Line line;
    private final Token token;

    /** The waiter that the claim was made for. Those who inherit it keep its place in Redis. */
    final Request maker;

    private State state = State.IDLE;
    private Clock.Alarm alarm = Clock.Alarm.NONE;
    private int attempt;
    private long sentAt;
    private boolean needsAcknowledgement;
    private boolean placed;
    private boolean metOthers;
    private boolean leftTraces;
    private boolean failedBefore;
    private boolean ended;

    /** A grant that was heard before the answer to the attempt that it names. */
    private @Nullable String earlyGrant;

    Claim(Queues queues, LockQueue queue, Line line, Request maker) {
        this.line = line;
        this.queues = queues;
        this.queue = queue;
        this.maker = maker;
        this.terms = maker.terms();
        this.token = queues.values.newToken(queue.key, terms.mode());
    }

    boolean isPlaced() {
        return placed;
    }

    /** Whether the lock was won with signs that other instances want it too. */
    boolean metOthers() {
        return metOthers;
    }

    /** Whether a request from before this time is still under way. */
    boolean isOutSince(long time) {
        return !isIdle() && sentAt <= time;
    }

    boolean isIdle() {
        return state == State.IDLE;
    }

    /** Makes the first attempt: a plain {@code SET}, unless that is bound to fail or cannot do the job. */
    void start(boolean contended, boolean mayBlock) {
        if (contended || maker.seniority() > 0 || !terms.mode().isExclusive() || terms.fenced()) {
            attempt();
            return;
        }
        begin();
        queue.later(() -> Futures.when(
                queues.store.set(queue.key, token.value(), terms.firstTtl(), mayBlock),
                (set, failure) ->
                        queue.step(() -> answered(set == null ? null : new Answer(set, null, 0, -1), failure))));
    }

    /** Asks Redis now, unless a request is under way. */
    void attempt() {
        if (ended || state != State.IDLE) {
            return;
        }
        begin();
        boolean join = queues.handOff && line.hasPatientWaiter();
        if (join && !placed) {
            placed = true;
            queues.placed.put(token.id(), this);
        }
        Place place = join ? new Place(attempt, line.waitersBehind(this), maker.seniority()) : null;
        boolean fenced = line.headTerms().fenced();
        queue.later(() -> Futures.when(
                queues.store.acquire(token, terms.firstTtl(), place, fenced),
                (answer, failure) -> queue.step(() -> answered(answer, failure))));
    }

    /** Redis says that it gave the lock to the place that this attempt left. */
    void granted(String value, int named) {
        if (ended) {
            return;
        }
        if (named != attempt) {
            // Only the time of the latest attempt is kept. Another one finds the grant if it still stands.
            attempt();
        } else if (state == State.IDLE) {
            accept(value, 0, Math.min(LockStore.PLACE_LIFE, terms.firstTtl()), true);
        } else if (state == State.ATTEMPTING) {
            earlyGrant = value;
        }
    }

    /** Gives up the place in Redis, and the lock if it was granted meanwhile. */
    void abandon() {
        end();
        if (state != State.ATTEMPTING) {
            undo();
        } else {
            queues.unsettled.increment();
        }
    }

    private void begin() {
        alarm.cancel();
        state = State.ATTEMPTING;
        attempt++;
        earlyGrant = null;
        sentAt = queues.clock.now();
        // Asked before as well as after: by the answer, a failover may have put a lone primary in this one's stead.
        needsAcknowledgement = queues.store.needsAcknowledgement(queue.key);
    }

    private void answered(@Nullable Answer answer, @Nullable Throwable failure) {
        state = State.IDLE;
        leftTraces |= answer != null ? answer.taken() || placed : failure == null || queues.store.mayHaveRun(failure);
        if (ended) {
            undo();
            queue.later(queues.unsettled::decrement);
        } else if (answer == null) {
            failed(failure, !failedBefore);
        } else if (answer.taken()) {
            accept(answer.value(), answer.fence(), terms.firstTtl(), false);
        } else if (earlyGrant != null) {
            granted(earlyGrant, attempt);
        } else if (answer.value() == null && (maker.wantsHolder() || (queues.handOff && line.hasPatientWaiter()))) {
            attempt();
        } else {
            failedBefore = false;
            // An expiry wakes nobody.
            retryWithin(
                    answer.ttlMillis() < 0
                            ? Clock.FOREVER
                            : (Math.min(answer.ttlMillis(), Integer.MAX_VALUE) + 1) * MILLISECOND);
            line.busy(sentAt, answer);
        }
    }

    /** Redis has the token as a holder, for {@code life} from no earlier than the latest attempt. */
    private void accept(@Nullable String value, long fence, long life, boolean provisional) {
        long deadline = Keeper.validUntil(sentAt, life);
        metOthers = placed && (provisional || attempt > 1 || (value != null && !terms.fenced()));
        Token held = value == null ? token : new Token(token.key(), token.mode(), value);
        boolean ample = deadline - queues.clock.now() > life / 2 && !(provisional && terms.atLeast() > 0);
        if (ample && !needsAcknowledgement && !queues.store.needsAcknowledgement(queue.key)) {
            win(held, deadline, provisional, fence);
            return;
        }
        alarm.cancel();
        state = State.CONFIRMING;
        long confirmedUntil = Keeper.validUntil(queues.clock.now(), terms.firstTtl());
        queue.later(() -> Futures.when(
                queues.store.extend(token, terms.firstTtl()),
                (stands, failure) -> queue.step(() -> {
                    state = State.IDLE;
                    if (ended) {
                        return;
                    }
                    if (stands == null) {
                        failed(failure, false);
                    } else if (stands && confirmedUntil > queues.clock.now()) {
                        win(held, confirmedUntil, false, fence);
                    } else {
                        attempt();
                    }
                })));
    }

    private void win(Token held, long deadline, boolean provisional, long fence) {
        end();
        line.won(this, new Hold(queues.keeper, queue, held, terms, deadline, provisional), fence);
    }

    /** A lone failure is tried again {@code atOnce}: it is usually a connection that had closed unnoticed. */
    private void failed(@Nullable Throwable failure, boolean atOnce) {
        failedBefore = true;
        boolean refused = failure != null && queues.store.isRefusal(failure);
        if (atOnce && !refused) {
            // Through the clock, so that a caller whose thread an interrupt just freed can withdraw first.
            retryWithin(0);
            line.faltered(failure);
        } else {
            retryWithin(Clock.FOREVER);
            line.failed(failure, refused);
        }
    }

    private void retryWithin(long bound) {
        long interval = line.headTerms().retryInterval();
        long pause = Math.min(bound, placed ? Math.min(interval, PLACE_REFRESH) : interval);
        alarm = queues.clock.at(queues.clock.now() + pause, () -> queue.step(this::attempt));
    }

    private void end() {
        ended = true;
        alarm.cancel();
        if (placed) {
            queues.placed.remove(token.id());
        }
    }

    private void undo() {
        if (leftTraces) {
            queue.undo(() -> queues.keeper.release(token, Math.max(terms.firstTtl(), LockStore.PLACE_LIFE), 0, false));
        }
    }
}
