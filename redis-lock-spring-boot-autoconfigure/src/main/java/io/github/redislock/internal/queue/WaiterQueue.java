package io.github.redislock.internal.queue;

import io.github.redislock.internal.Chain;
import io.github.redislock.internal.lease.HeldKey;
import io.github.redislock.internal.lease.KeyLease;
import io.github.redislock.internal.lease.Terms;
import io.github.redislock.internal.store.LockStore;
import io.github.redislock.internal.store.LockStore.Answer;
import io.github.redislock.internal.store.Mode;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The local waiters for one name in order of arrival, and the contenders in Redis on behalf of the first of them. The
 * monitor of its {@link LocalLock} guards it. After each step:
 *
 * <ul>
 *   <li>There are contenders while no held key blocks the head, and all are on the head's terms. A semaphore has
 *       several, and so have readers that cannot share a held key. Whichever wins serves the head.
 *   <li>A head that waits behind local readers or permits has one too. Its place stops others from joining them.
 *   <li>A waiter whose wait is over is <em>overdue</em>, and a request for it is under way. It is called busy only on
 *       evidence: a held key, or a recent answer to an attempt sent after it arrived. Otherwise it is unavailable.
 * </ul>
 */
final class WaiterQueue {
    private static final int MOST_CONTENDERS = 32;

    /**
     * The most waiters that one step fails or serves, which keeps steps short. It also limits how many readers share a
     * held key.
     */
    private static final int MOST_IN_A_STEP = 256;

    private final LocalLocks locks;
    private final LocalLock lock;
    private final TreeSet<Waiter> waiters = new TreeSet<>(Waiter.BY_ARRIVAL);
    private final Chain<Contender> contenders = new Chain<>();
    private final Set<Waiter> overdue = new LinkedHashSet<>();
    private long arrivals;

    private @Nullable Answer lastBusy;
    private long lastBusySentAt;
    private long lastAnswerAt = Long.MIN_VALUE;
    private @Nullable Throwable lastFailure;

    /** Whether the thread of the present step is a caller that has nothing else to do. */
    private boolean mayBlock;

    WaiterQueue(LocalLocks locks, LocalLock lock) {
        this.locks = locks;
        this.lock = lock;
    }

    void add(Waiter waiter, boolean callerMayBlock) {
        mayBlock = callerMayBlock && waiters.isEmpty();
        waiter.number = arrivals++;
        waiter.queue = this;
        waiters.add(waiter);
        locks.waiting.increment();
        if (waiter.request.waitEnd() <= waiter.request.start()) {
            waitEnded(waiter);
        }
    }

    /** Sets the alarm for the end of the wait, and after that for the deadline. */
    void watch(Waiter waiter) {
        if (!contains(waiter)) {
            return;
        }
        boolean late = overdue.contains(waiter);
        waiter.alarm = locks.clock.at(
                late ? waiter.request.deadline() : waiter.request.waitEnd(),
                () -> lock.step(() -> {
                    if (contains(waiter)) {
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
        if (contains(waiter)) {
            waiters.remove(waiter);
            waiter.queue = null;
            overdue.remove(waiter);
            waiter.alarm.cancel();
            locks.waiting.decrement();
        }
    }

    /**
     * Gives the head a lease on a held key whose turn is not over, with no I/O. Returns false if that is not allowed.
     */
    boolean pass(HeldKey heldKey) {
        long now = locks.clock.now();
        boolean allowed = !waiters.isEmpty()
                && now - heldKey.grantedAt() < locks.maxTurn
                && heldKey.terms().passesTo(head().terms())
                && !lock.isWantedJointlyBefore(head().request)
                && heldKey.keyLeaseCount() < MOST_IN_A_STEP
                && heldKey.loss() == null
                && heldKey.terms().canBeginWith(heldKey.deadline() - now);
        if (allowed) {
            serveHead(heldKey, 0);
        }
        return allowed;
    }

    boolean isBlocked() {
        return !waiters.isEmpty() && lock.blocks(head().terms().mode());
    }

    /** Called when no held key blocks the head any more. An attempt right after the release saves a round trip. */
    void unblocked() {
        if (!contenders.isEmpty()) {
            firstContender().attempt();
        }
    }

    /** Restores the invariants. Returns false once nobody waits. */
    boolean settle(boolean contended) {
        shareNewestKey();
        if (!overdue.isEmpty() && isBlocked()) {
            overdue.stream()
                    .limit(MOST_IN_A_STEP)
                    .toList()
                    .forEach(waiter -> fail(waiter, lock.busyHere(waiter.request)));
            shareNewestKey();
        }
        int wanted = contendersWanted();
        while (contenders.size() > wanted || (!contenders.isEmpty() && !suitsHead(firstContender()))) {
            // The newest goes first: the oldest has the best place in Redis.
            Contender contender = Objects.requireNonNull(contenders.last());
            contenders.remove(contender);
            contender.abandon();
        }
        while (contenders.size() < wanted) {
            Contender contender = new Contender(locks, lock, this, head().request);
            contenders.add(contender);
            contender.start(contended || isBlocked(), mayBlock);
        }
        mayBlock = false;
        if (!overdue.isEmpty() && isBlocked()) {
            // Some were left for the next step.
            locks.clock.at(locks.clock.now(), () -> lock.step(() -> {}));
        } else if (!overdue.isEmpty() && contendersOutSince(Long.MAX_VALUE) == 0) {
            firstContender().retry();
        }
        return !waiters.isEmpty();
    }

    void won(Contender contender, HeldKey heldKey, long fence, boolean metOthers) {
        answered();
        contenders.remove(contender);
        lock.won(heldKey, metOthers);
        serveHead(heldKey, fence);
    }

    void busy(long sentAt, Answer answer) {
        answered();
        lastBusy = answer;
        lastBusySentAt = sentAt;
        // The permits that are taken may have gone to earlier contenders of this queue.
        failSome(overdue, contendersOutSince(sentAt), sentAt, busyElsewhere());
    }

    /** An attempt failed, and is being made again. */
    void faltered(@Nullable Throwable failure) {
        lastBusy = null;
        lastFailure = failure;
    }

    void failed(@Nullable Throwable failure) {
        faltered(failure);
        failSome(overdue, 0, locks.clock.now(), unavailable());
    }

    /** Fails all waiters, because waiting cannot help. */
    void refused(String reason, @Nullable Throwable failure) {
        faltered(failure);
        failSome(waiters, 0, locks.clock.now(), new Outcome.Unavailable(lock.key, reason, failure));
    }

    boolean hasPatientWaiter() {
        return waiters.size() > overdue.size();
    }

    /** How many callers a contender's place stands for. */
    int waitersBehind(Contender contender) {
        return contender == contenders.first() ? waiters.size() : 0;
    }

    int withoutPlace() {
        return !contenders.isEmpty() && firstContender().isPlaced() ? 0 : waiters.size();
    }

    Waiter head() {
        return waiters.first();
    }

    List<Request> requests(int limit) {
        return waiters.stream().limit(limit).map(waiter -> waiter.request).toList();
    }

    private boolean contains(Waiter waiter) {
        return waiter.queue == this;
    }

    private void shareNewestKey() {
        HeldKey newest = lock.newestKey();
        boolean sharing = newest != null && newest.token().mode().isRead();
        while (sharing && newest != null) {
            sharing = pass(newest);
        }
    }

    /**
     * Whether the contender can serve the head. A {@code lockAll} at the head needs a new contender if that gives it an
     * earlier place in Redis.
     */
    private boolean suitsHead(Contender contender) {
        Request head = head().request;
        return contender.terms.serves(head.terms()) && (head.seniority() == 0 || contender.arrival <= head.arrival());
    }

    private int contendersWanted() {
        if (waiters.isEmpty()) {
            return 0;
        }
        Terms terms = head().terms();
        Mode mode = terms.mode();
        if (lock.blocks(mode)) {
            return locks.handOff && hasPatientWaiter() && lock.othersCouldJoinAheadOf(mode) ? 1 : 0;
        }
        boolean keyForEach = mode.isRead() && (locks.maxTurn == 0 || !terms.passesTo(terms));
        int most = Math.min(
                keyForEach ? MOST_CONTENDERS : (mode.limit() - lock.heldWeight()) / mode.weight(), MOST_CONTENDERS);
        int wanted = 0;
        if (most > 1) {
            for (Waiter next : waiters) {
                if (!terms.serves(next.terms()) || ++wanted == most) {
                    break;
                }
            }
        }
        return Math.max(1, wanted);
    }

    private int contendersOutSince(long time) {
        int count = 0;
        for (Contender each = contenders.first(); each != null; each = contenders.after(each)) {
            count += each.isOutSince(time) ? 1 : 0;
        }
        return count;
    }

    private Contender firstContender() {
        return Objects.requireNonNull(contenders.first());
    }

    private void serveHead(HeldKey heldKey, long fence) {
        Waiter head = head();
        remove(head);
        KeyLease keyLease = heldKey.open(head.request.thread(), head.terms(), fence);
        lock.later(() -> head.deliver(keyLease, locks));
    }

    private void waitEnded(Waiter waiter) {
        Request request = waiter.request;
        long recently = request.waitEnd() - Math.min(waiter.terms().retryInterval(), LockStore.PLACE_LIFE / 3) * 2;
        if (lock.blocks(waiter.terms().mode())) {
            fail(waiter, lock.busyHere(request));
        } else if (lastBusy != null
                && lastBusySentAt > Math.max(request.start(), recently)
                && !isContenderMadeFor(request)) {
            // Use the recent answer. A last attempt for each waiter would make the traffic grow with their number.
            fail(waiter, busyElsewhere());
        } else {
            overdue.add(waiter);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean isContenderMadeFor(Request request) {
        return !contenders.isEmpty() && firstContender().maker == request;
    }

    private void deadlinePassed(Waiter waiter) {
        // If Redis is answering, the waiters ahead caused the delay, so the lock counts as busy.
        boolean answering = lastFailure == null && lastAnswerAt > waiter.request.deadline() - locks.commandTimeout / 2;
        fail(waiter, answering ? busyElsewhere() : unavailable());
    }

    private void answered() {
        lastBusy = null;
        lastFailure = null;
        lastAnswerAt = locks.clock.now();
    }

    private Outcome busyElsewhere() {
        return lastBusy == null
                ? new Outcome.Busy(lock.key, null, -1, false)
                : new Outcome.Busy(lock.key, lastBusy.value(), lastBusy.ttlMillis(), false);
    }

    private Outcome unavailable() {
        if (lastFailure == null) {
            return new Outcome.Unavailable(lock.key, LocalLocks.NO_ANSWER, null);
        }
        boolean overloaded = locks.store.classify(lastFailure) == LockStore.Failure.OVERLOADED;
        return new Outcome.Unavailable(lock.key, overloaded ? Limits.OVERLOADED : "Redis failed", lastFailure);
    }

    /**
     * Fails the waiters that had arrived by {@code arrivedBy}, except the first {@code spared}. If there are too many
     * for one step, later steps continue.
     */
    private void failSome(Collection<Waiter> among, int spared, long arrivedBy, Outcome outcome) {
        if (among.isEmpty()) {
            return;
        }
        boolean more = among.size() > MOST_IN_A_STEP;
        List<Waiter> due = among.stream()
                .limit(MOST_IN_A_STEP)
                .filter(waiter -> waiter.request.start() <= arrivedBy)
                .skip(spared)
                .toList();
        due.forEach(waiter -> fail(waiter, outcome));
        if (more && !due.isEmpty()) {
            locks.clock.at(locks.clock.now(), () -> lock.step(() -> failSome(among, spared, arrivedBy, outcome)));
        }
    }

    private void fail(Waiter waiter, Outcome outcome) {
        remove(waiter);
        lock.failLater(waiter, outcome);
    }
}
