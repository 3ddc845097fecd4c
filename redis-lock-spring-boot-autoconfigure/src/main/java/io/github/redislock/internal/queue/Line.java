package io.github.redislock.internal.queue;

import io.github.redislock.internal.Chain;
import io.github.redislock.internal.lease.Hold;
import io.github.redislock.internal.lease.Tenure;
import io.github.redislock.internal.lease.Terms;
import io.github.redislock.internal.store.LockStore;
import io.github.redislock.internal.store.LockStore.Answer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The local waiters for one name in order of arrival, and the claims in Redis on behalf of the first of them. The monitor
 * of its {@link LockQueue} guards it. After each step:
 *
 * <ul>
 *   <li>There are claims exactly while no local hold keeps the head out, and all are on the head's terms. A semaphore has
 *       several, and so have readers that cannot share a hold. Whichever wins serves the head.
 *   <li>A waiter whose wait is over is <em>overdue</em>, and a request for it is under way. It is called busy only on
 *       evidence: a local hold, or a recent answer to an attempt sent after it arrived. Otherwise it is unavailable.
 * </ul>
 */
final class Line {
    private static final int MOST_CLAIMS = 32;

    private final Queues queues;
    private final LockQueue queue;
    private final Chain<Waiter> waiters = new Chain<>();
    private final Chain<Claim> claims = new Chain<>();
    private final Set<Waiter> overdue = new LinkedHashSet<>();

    private @Nullable Answer lastBusy;
    private long lastBusySentAt;
    private long lastAnswerAt = Long.MIN_VALUE;
    private @Nullable Throwable lastFailure;

    /** Whether the thread of the present step is a caller that has nothing else to do. */
    private boolean mayBlock;

    Line(Queues queues, LockQueue queue) {
        this.queues = queues;
        this.queue = queue;
    }

    void add(Waiter waiter, boolean callerMayBlock) {
        mayBlock = callerMayBlock && waiters.isEmpty();
        waiters.add(waiter);
        queues.waiting.increment();
        if (waiter.request.waitEnd() <= waiter.request.start()) {
            waitEnded(waiter);
        }
    }

    /** Sets the alarm for the end of the wait, and after that for the deadline. */
    void watch(Waiter waiter) {
        if (!waiters.contains(waiter)) {
            return;
        }
        boolean late = overdue.contains(waiter);
        waiter.alarm = queues.clock.at(
                late ? waiter.request.deadline() : waiter.request.waitEnd(),
                () -> queue.step(() -> {
                    if (waiters.contains(waiter)) {
                        if (late) {
                            deadlinePassed(waiter);
                        } else {
                            waitEnded(waiter);
                            watch(waiter);
                        }
                    }
                }));
    }

    void remove(Waiter waiter) {
        if (waiters.remove(waiter)) {
            overdue.remove(waiter);
            waiter.alarm.cancel();
            queues.waiting.decrement();
        }
    }

    void failAll(Outcome outcome) {
        waiters.copy().forEach(waiter -> fail(waiter, outcome));
    }

    /** Gives the head a lease on a hold whose turn is not over, with no I/O. Returns false if that is not allowed. */
    boolean pass(Hold hold) {
        Waiter head = waiters.first();
        long now = queues.clock.now();
        boolean allowed = head != null
                && now - hold.grantedAt() < queues.maxTurn
                && hold.terms().passesTo(head.terms())
                && hold.loss() == null
                && hold.deadline() - now > Math.min(hold.terms().ttl(), LockStore.PLACE_LIFE) / 3;
        if (allowed) {
            serveHead(hold, 0);
        }
        return allowed;
    }

    /** Restores the invariants. Returns false once nobody waits. */
    boolean settle(boolean contended) {
        Hold newest = queue.newestHold();
        boolean sharing = newest != null && newest.token().mode().isRead();
        while (sharing && newest != null) {
            sharing = pass(newest);
        }
        Waiter head = waiters.first();
        int wanted = head == null || queue.blocks(head.terms().mode()) ? 0 : claimsWanted(head);
        if (wanted == 0) {
            failOverdue(waiter -> queue.busyHere(waiter.request));
            if (waiters.first() != head) {
                return settle(contended);
            }
        }
        while (claims.size() > wanted
                || (head != null && !claims.isEmpty() && !firstClaim().terms.serves(head.terms()))) {
            // The newest goes first: the oldest has the best place in Redis.
            Claim claim = Objects.requireNonNull(claims.last());
            claims.remove(claim);
            claim.abandon();
        }
        while (head != null && claims.size() < wanted) {
            Claim claim = new Claim(queues, queue, this, head.request);
            claims.add(claim);
            claim.start(contended, mayBlock);
        }
        mayBlock = false;
        if (!overdue.isEmpty() && claimsOutSince(Long.MAX_VALUE) == 0) {
            firstClaim().attempt();
        }
        return !waiters.isEmpty();
    }

    void won(Claim claim, Hold hold, long fence) {
        answered();
        claims.remove(claim);
        queue.won(hold, claim.metOthers());
        serveHead(hold, fence);
    }

    void busy(long sentAt, Answer answer) {
        answered();
        lastBusy = answer;
        lastBusySentAt = sentAt;
        // The permits that are gone may have gone to earlier claims of this line.
        int spared = claimsOutSince(sentAt);
        for (Waiter waiter : List.copyOf(overdue)) {
            if (waiter.request.start() <= sentAt && spared-- <= 0) {
                fail(waiter, busyElsewhere());
            }
        }
    }

    /** An attempt failed, and is being made again. */
    void faltered(@Nullable Throwable failure) {
        lastBusy = null;
        lastFailure = failure;
    }

    void failed(@Nullable Throwable failure, boolean refused) {
        faltered(failure);
        if (refused) {
            failAll(new Outcome.Unavailable(queue.key, "Redis refused a command that locks need", failure));
        } else {
            failOverdue(waiter -> unavailable());
        }
    }

    boolean hasPatientWaiter() {
        return waiters.size() > overdue.size();
    }

    /** How many callers a claim's place stands for. */
    int waitersBehind(Claim claim) {
        return claim == claims.first() ? waiters.size() : 0;
    }

    int withoutPlace() {
        return !claims.isEmpty() && firstClaim().isPlaced() ? 0 : waiters.size();
    }

    Terms headTerms() {
        return Objects.requireNonNull(waiters.first()).terms();
    }

    List<Request> requests() {
        return waiters.copy().stream().map(waiter -> waiter.request).toList();
    }

    private int claimsWanted(Waiter head) {
        Terms terms = head.terms();
        boolean holdEach = terms.mode().isRead() && (queues.maxTurn == 0 || !terms.passesTo(terms));
        int most = holdEach ? MOST_CLAIMS : Math.min(terms.mode().limit() - queue.holdCount(), MOST_CLAIMS);
        int wanted = 1;
        for (Waiter next = waiters.after(head);
                wanted < most && next != null && terms.serves(next.terms());
                next = waiters.after(next)) {
            wanted++;
        }
        return wanted;
    }

    private int claimsOutSince(long time) {
        int count = 0;
        for (Claim claim = claims.first(); claim != null; claim = claims.after(claim)) {
            count += claim.isOutSince(time) ? 1 : 0;
        }
        return count;
    }

    private Claim firstClaim() {
        return Objects.requireNonNull(claims.first());
    }

    private void serveHead(Hold hold, long fence) {
        Waiter head = Objects.requireNonNull(waiters.first());
        remove(head);
        Tenure tenure = hold.open(head.request.thread(), head.terms().atMost(), fence);
        queue.later(() -> head.deliver(tenure, queues));
    }

    private void waitEnded(Waiter waiter) {
        Request request = waiter.request;
        long recently = request.waitEnd() - Math.min(waiter.terms().retryInterval(), LockStore.PLACE_LIFE / 3) * 2;
        if (queue.blocks(waiter.terms().mode())) {
            fail(waiter, queue.busyHere(request));
        } else if (lastBusy != null
                && lastBusySentAt > Math.max(request.start(), recently)
                && !isClaimMadeFor(request)) {
            // A last attempt for each of a thousand waiters would make the traffic grow with them.
            fail(waiter, busyElsewhere());
        } else {
            overdue.add(waiter);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean isClaimMadeFor(Request request) {
        return !claims.isEmpty() && firstClaim().maker == request;
    }

    private void deadlinePassed(Waiter waiter) {
        // If Redis is answering, it is the waiters ahead that were in the way.
        boolean answering = lastFailure == null && lastAnswerAt > waiter.request.deadline() - queues.commandTimeout / 2;
        fail(waiter, answering ? busyElsewhere() : unavailable());
    }

    private void answered() {
        lastBusy = null;
        lastFailure = null;
        lastAnswerAt = queues.clock.now();
    }

    private Outcome busyElsewhere() {
        return lastBusy == null
                ? new Outcome.Busy(queue.key, null, -1, false)
                : new Outcome.Busy(queue.key, lastBusy.value(), lastBusy.ttlMillis(), false);
    }

    private Outcome unavailable() {
        return new Outcome.Unavailable(queue.key, lastFailure == null ? Queues.NO_ANSWER : "Redis failed", lastFailure);
    }

    private void failOverdue(Function<Waiter, Outcome> outcome) {
        if (!overdue.isEmpty()) {
            List.copyOf(overdue).forEach(waiter -> fail(waiter, outcome.apply(waiter)));
        }
    }

    private void fail(Waiter waiter, Outcome outcome) {
        remove(waiter);
        queue.failLater(waiter, outcome);
    }
}
