package io.github.redislock.internal.lease;

import io.github.redislock.internal.Chain;
import io.github.redislock.internal.store.LockStore;
import io.github.redislock.internal.store.LockStore.Extension;
import io.github.redislock.internal.store.Standing;
import io.github.redislock.internal.store.Token;
import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A token's ownership in Redis, from the grant to its release or loss. Its leases are {@link KeyLease}s: one after
 * another within a turn, or side by side for readers.
 *
 * <pre>
 * State       The alarm is set for           Next
 * HELD        the next renewal or deadline   RENEWING; SHORTENING when a user shortens a fixed ttl
 * RENEWING    the deadline                   HELD, once the one renewal under way is answered or has failed
 * SHORTENING  the deadline                   HELD, once Redis has answered. Until then the request may still
 *                                            arrive and undo any extension, so none counts.
 * ENDED       nothing                        Reached from every state, by a release or a loss.
 * </pre>
 *
 * <p>The key is valid until its deadline. Only an extension that Redis confirmed in time makes the deadline later. Once
 * anyone has seen the key as invalid, it stays invalid.
 *
 * <p>The monitor guards all state. Only the clock is called under it, so a local lock may call this class under its own
 * monitor.
 */
public final class HeldKey extends Chain.Element<HeldKey> {
    private static final long SHORTEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(10);

    private enum State {
        HELD,
        RENEWING,
        SHORTENING,
        ENDED
    }

    final LeaseKeeper keeper;
    final Owner owner;
    private final Token token;
    private final Chain<KeyLease> keyLeases = new Chain<>();

    private State state = State.HELD;
    private Clock.Alarm alarm = Clock.Alarm.NONE;
    private volatile Terms terms;
    private volatile long grantedAt;
    private volatile long deadline;
    private volatile @Nullable String loss;

    /** When the last of its leases reaches its {@code holdAtMost}. */
    private long neededUntil = Long.MAX_VALUE;

    /** When the minimum hold ends. */
    private volatile long restUntil;

    private int shortenings;

    /** The latest fencing token that one of its leases got, and how many more follow it in its range. */
    private long fence;

    private int spareFences;

    public HeldKey(LeaseKeeper keeper, Owner owner, Token token, Terms terms, long deadline) {
        this.keeper = keeper;
        this.owner = owner;
        this.token = token;
        this.terms = terms;
        this.grantedAt = keeper.clock.now();
        this.restUntil = grantedAt + terms.atLeast();
        this.deadline = deadline;
    }

    public Token token() {
        return token;
    }

    public Terms terms() {
        return terms;
    }

    public long grantedAt() {
        return grantedAt;
    }

    public long deadline() {
        return deadline;
    }

    /**
     * Opens a lease on this key. The first lease starts the renewals.
     *
     * @param drawn the fencing token that came with the grant, or 0
     */
    public synchronized KeyLease open(Thread thread, Terms wanted, long drawn) {
        long leaseFence = drawn;
        if (drawn != 0) {
            drew(drawn);
        } else if (wanted.fenced() && spareFences > 0) {
            spareFences--;
            leaseFence = ++fence;
        }
        KeyLease keyLease = new KeyLease(this, thread, wanted.atMost(), leaseFence);
        keyLeases.add(keyLease);
        needUntil(keyLease.limit());
        return keyLease;
    }

    /** Forgets a lease that has ended, and says whether it was the last. */
    public synchronized boolean remove(KeyLease keyLease) {
        return keyLeases.remove(keyLease) && keyLeases.isEmpty();
    }

    public synchronized List<KeyLease> keyLeases() {
        return keyLeases.copy();
    }

    public synchronized int keyLeaseCount() {
        return keyLeases.size();
    }

    /** Why the key is no longer valid, or null while it is valid. */
    public @Nullable String loss() {
        if (loss == null && keeper.clock.now() >= deadline) {
            synchronized (this) {
                if (loss == null && keeper.clock.now() >= deadline) {
                    loss = terms.autoRenew()
                            ? "its ttl ran out before it could be renewed"
                            : "its ttl ran out, and auto-renew is off";
                }
            }
        }
        return loss;
    }

    /**
     * Gives the lock back to Redis.
     *
     * @param used false if no work ran under it, so that the minimum hold does not apply
     * @return a value other than {@code HELD} if Redis had lost the lock while this instance still relied on it
     */
    public CompletableFuture<Standing> release(boolean used, boolean quiet, boolean mayBlock) {
        if (!end()) {
            return CompletableFuture.completedFuture(Standing.HELD);
        }
        // An answer that comes after the deadline says nothing about the time before it.
        return free(used, quiet, mayBlock)
                .thenApply(standing -> keeper.clock.now() >= deadline ? Standing.HELD : standing);
    }

    /** Ends every lease as lost, and leaves the key to expire: their work may still be running. */
    public void abandon(String reason) {
        lose(reason, false);
    }

    /** Redis says that the token no longer holds the lock. */
    void gone(Standing standing) {
        lose(KeyLease.reason(standing), false);
    }

    void endMinimumIn(long nanos) {
        if (terms.atLeast() > 0) {
            restUntil = keeper.clock.now() + nanos;
        }
    }

    synchronized void drew(long first) {
        fence = first;
        spareFences = LockStore.FENCE_RANGE - 1;
    }

    /** Records that one of its leases now lasts until this limit. */
    synchronized void needUntil(long limit) {
        long before = neededUntil;
        neededUntil = keyLeases.size() == 1 ? limit : Math.max(neededUntil, limit);
        if (Clock.Alarm.NONE.equals(alarm) || (before <= deadline && neededUntil > deadline)) {
            planRenewal();
        }
    }

    /** Continues as if the key had been granted now, on these terms. The future fails if Redis did not confirm that. */
    CompletableFuture<?> restart(Terms finalTerms) {
        if (finalTerms.passesTo(terms)) {
            return CompletableFuture.completedFuture(true);
        }
        long now = keeper.clock.now();
        synchronized (this) {
            terms = finalTerms;
            grantedAt = now;
            restUntil = now + finalTerms.atLeast();
            planRenewal();
        }
        return LeaseKeeper.validUntil(now, finalTerms.firstTtl()) - deadline > finalTerms.usableTtl() / 10
                ? extend(finalTerms.usableTtl())
                : CompletableFuture.completedFuture(true);
    }

    /**
     * Makes a fixed ttl end this long from now. A key with automatic renewal is renewed now instead. The future fails
     * if Redis did not answer.
     */
    CompletableFuture<?> extend(long duration) {
        long now = keeper.clock.now();
        long life;
        boolean shorter;
        int generation;
        synchronized (this) {
            if (state == State.SHORTENING) {
                return CompletableFuture.failedFuture(
                        new IllegalStateException("An earlier call that shortens the lease may still reach Redis"));
            }
            life = terms.autoRenew() ? renewalLife(now) : withMinimumHold(duration, now);
            shorter = state == State.HELD && !terms.autoRenew() && LeaseKeeper.validUntil(now, life) < deadline;
            if (shorter) {
                state = State.SHORTENING;
                shortenings++;
                deadline = LeaseKeeper.validUntil(now, life);
                wakeAt(deadline);
            }
            generation = shortenings;
        }
        return (shorter ? keeper.store.shorten(token, life) : keeper.store.extend(token, life))
                .whenComplete((held, failure) -> {
                    if (shorter && (failure == null || !keeper.store.mayHaveRun(token.key(), failure))) {
                        leave(State.SHORTENING);
                    }
                    if (held != null) {
                        answered(held, LeaseKeeper.validUntil(now, life), generation);
                    }
                });
    }

    private void lose(String reason, boolean free) {
        synchronized (this) {
            if (!end()) {
                return;
            }
            if (loss == null) {
                loss = reason;
            }
        }
        if (free) {
            // A renewal that was never answered may have extended the key, although nobody can use that time.
            Futures.when(free(true, false, false), (held, failure) -> {});
        }
        owner.lost(this);
        keyLeases().forEach(keyLease -> keyLease.lose(reason));
    }

    private CompletableFuture<Standing> free(boolean used, boolean quiet, boolean mayBlock) {
        long keyLife = Math.max(terms.firstTtl(), deadline - keeper.clock.now());
        return keeper.release(token, keyLife, used ? restUntil : 0, quiet, mayBlock);
    }

    private synchronized boolean end() {
        alarm.cancel();
        boolean first = state != State.ENDED;
        state = State.ENDED;
        return first;
    }

    private void tick() {
        String reason = loss();
        if (reason != null) {
            lose(reason, true);
            return;
        }
        List<KeyLease> open = keyLeases();
        boolean forgotten =
                !open.isEmpty() && open.stream().filter(KeyLease::isForgotten).count() == open.size();
        long now = keeper.clock.now();
        open.forEach(keyLease -> keyLease.checkAge(now));
        long life;
        int generation;
        synchronized (this) {
            wakeAt(deadline);
            if (state != State.HELD || forgotten || !terms.autoRenew()) {
                return;
            }
            state = State.RENEWING;
            life = renewalLife(now);
            generation = shortenings;
        }
        keeper.renewals.add(new Extension(token, life), (held, failure) -> {
            leave(State.RENEWING);
            if (held == null) {
                renewalFailed();
            } else {
                answered(held, LeaseKeeper.validUntil(now, life), generation);
            }
        });
    }

    private long renewalLife(long now) {
        return withMinimumHold(terms.ttlToCover(Math.max(0, neededUntil - now)), now);
    }

    private long withMinimumHold(long life, long now) {
        return Math.max(life, restUntil - now);
    }

    private synchronized void leave(State waiting) {
        if (state == waiting) {
            state = State.HELD;
        }
    }

    /**
     * Handles the answer to an extension. {@code generation} is the number of shortenings when the request was sent. A
     * later shortening may have undone the extension.
     */
    private void answered(Standing held, long validUntil, int generation) {
        if (held != Standing.HELD) {
            gone(held);
            return;
        }
        synchronized (this) {
            if (loss() == null && generation == shortenings) {
                deadline = Math.max(deadline, validUntil);
                planRenewal();
            }
        }
    }

    private synchronized void renewalFailed() {
        if (state == State.HELD) {
            keeper.renewalFailures.increment();
            long now = keeper.clock.now();
            wakeAt(now + Math.max(SHORTEST_PAUSE, Math.min((deadline - now) / 8, keeper.longestPause())));
        }
    }

    private void planRenewal() {
        if (state != State.HELD || !terms.autoRenew()) {
            wakeAt(deadline);
            return;
        }
        long now = keeper.clock.now();
        // Renew even if the deadline is still far away, so that a deleted key is noticed.
        long atTheLatest = now + terms.ttl() / 3;
        long life = terms.ttlToCover(Math.max(0, neededUntil - now));
        wakeAt(neededUntil <= deadline ? atTheLatest : Math.min(atTheLatest, deadline - life / 3 * 2));
    }

    private void wakeAt(long time) {
        alarm.cancel();
        if (state != State.ENDED) {
            alarm = keeper.clock.urgentlyAt(Math.min(time, deadline), this::tick);
        }
    }

    /** The local lock, which decides what happens to a held key. */
    public interface Owner {

        /**
         * Called when a lease has ended. Returns the result of {@link HeldKey#release}, or {@code HELD} if the key
         * stays held.
         */
        CompletableFuture<Standing> left(HeldKey heldKey, KeyLease keyLease, boolean used, boolean mayBlock);

        void lost(HeldKey heldKey);
    }
}
