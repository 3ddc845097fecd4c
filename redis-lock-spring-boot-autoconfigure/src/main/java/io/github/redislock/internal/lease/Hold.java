package io.github.redislock.internal.lease;

import io.github.redislock.internal.Chain;
import io.github.redislock.internal.store.Token;
import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A token's ownership in Redis, from the grant to its release or loss. Its leases are {@link Tenure}s: one after another
 * within a turn, or side by side for readers.
 *
 * <p>The hold is valid until its deadline, which only an extension that Redis confirmed in time moves. Once anyone has seen
 * it invalid it stays so. One alarm stands for both the next renewal and the deadline. The monitor guards all state, and
 * nothing outside this package is called while it is held, so a queue may call in under its own.
 */
public final class Hold extends Chain.Element<Hold> {
    private static final long SHORTEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long LONGEST_PAUSE = TimeUnit.SECONDS.toNanos(1);

    final Keeper keeper;
    final Owner owner;
    private final Token token;

    private final Chain<Tenure> tenures = new Chain<>();

    private volatile Terms terms;
    private volatile long grantedAt;

    /** How far the end of the minimum hold has been moved. */
    private volatile long minimumShift;

    private volatile long deadline;
    private volatile @Nullable String loss;
    private Clock.Alarm alarm = Clock.Alarm.NONE;
    private boolean provisional;
    private boolean renewing;
    private boolean shortening;
    private boolean ended;

    /** A {@code provisional} hold has less than its ttl in Redis, and is extended even if it does not renew. */
    public Hold(Keeper keeper, Owner owner, Token token, Terms terms, long deadline, boolean provisional) {
        this.keeper = keeper;
        this.owner = owner;
        this.token = token;
        this.terms = terms;
        this.grantedAt = keeper.clock.now();
        this.deadline = deadline;
        this.provisional = provisional;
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

    /** Begins to renew, and to watch the deadline. */
    public void start() {
        synchronized (this) {
            if (!provisional) {
                planRenewal();
                return;
            }
        }
        tick();
    }

    /** Goes on as if it had been granted now, on these terms. */
    void restart(Terms finalTerms) {
        if (finalTerms.passesTo(terms)) {
            return;
        }
        synchronized (this) {
            long now = keeper.clock.now();
            terms = finalTerms;
            provisional |= Keeper.validUntil(now, terms.firstTtl()) - deadline > terms.ttl() / 10;
            grantedAt = now;
        }
        start();
    }

    synchronized void endMinimumIn(long nanos) {
        if (terms.atLeast() > 0) {
            minimumShift = keeper.clock.now() + nanos - (grantedAt + terms.atLeast());
        }
    }

    /** Moves the end of a fixed ttl. */
    CompletableFuture<?> extend(long duration) {
        if (terms.autoRenew()) {
            return CompletableFuture.completedFuture(true);
        }
        long now = keeper.clock.now();
        long life = Math.max(duration, grantedAt + terms.atLeast() - now);
        long validUntil = Keeper.validUntil(now, life);
        boolean shorter;
        synchronized (this) {
            if (shortening) {
                return CompletableFuture.failedFuture(
                        new IllegalStateException("An earlier call that shortens the lease may still reach Redis"));
            }
            shorter = validUntil < deadline;
            shortening = shorter;
            deadline = Math.min(deadline, validUntil);
            wakeAt(deadline);
        }
        return (shorter ? keeper.store.shorten(token, life) : keeper.store.extend(token, life)).thenAccept(held -> {
            synchronized (this) {
                shortening &= !shorter;
                if (held && !shortening) {
                    renewed(validUntil);
                }
            }
            if (!held) {
                gone();
            }
        });
    }

    /** Opens a lease on this hold. {@code fence} is its fencing token, or 0 if it has none yet. */
    public synchronized Tenure open(Thread thread, long atMost, long fence) {
        Tenure tenure = new Tenure(this, thread, atMost, fence);
        tenures.add(tenure);
        return tenure;
    }

    /** Forgets a lease that has ended, and says whether it was the last. */
    public synchronized boolean remove(Tenure tenure) {
        return tenures.remove(tenure) && tenures.isEmpty();
    }

    public synchronized List<Tenure> tenures() {
        return tenures.copy();
    }

    /** Why the hold is no longer valid, or null while it is. */
    public @Nullable String loss() {
        if (loss == null && keeper.clock.now() >= deadline) {
            synchronized (this) {
                if (loss == null && keeper.clock.now() >= deadline) {
                    loss = terms.autoRenew() || provisional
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
     * @return false if Redis had given the lock away while it was counted on
     */
    public CompletableFuture<Boolean> release(boolean used, boolean quiet) {
        if (!end()) {
            return CompletableFuture.completedFuture(true);
        }
        // An answer that comes after the deadline says nothing about the time before it.
        return free(used, quiet).thenApply(held -> held || keeper.clock.now() >= deadline);
    }

    /** Ends every lease as lost, and leaves the key to expire: their work may still be running. */
    public void abandon(String reason) {
        lose(reason, false);
    }

    /** Redis says that the token no longer holds the lock. */
    void gone() {
        lose(Tenure.GONE, false);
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
            // A renewal whose answer never came may have given the key a life that nobody can use.
            Futures.when(free(true, false), (held, failure) -> {});
        }
        owner.lost(this);
        tenures().forEach(tenure -> tenure.lose(reason));
    }

    private CompletableFuture<Boolean> free(boolean used, boolean quiet) {
        return keeper.release(token, terms.firstTtl(), used ? grantedAt + terms.atLeast() + minimumShift : 0, quiet);
    }

    private synchronized boolean end() {
        alarm.cancel();
        boolean first = !ended;
        ended = true;
        return first;
    }

    private void tick() {
        String reason = loss();
        if (reason != null) {
            lose(reason, true);
            return;
        }
        boolean forgotten = isForgotten();
        long now = keeper.clock.now();
        synchronized (this) {
            if (ended || forgotten || !(terms.autoRenew() || provisional)) {
                wakeAt(deadline);
                return;
            }
            if (renewing) {
                keeper.renewalFailures.increment();
            }
            renewing = true;
            // An answer may never come, so the next try does not wait for one.
            wakeAt(now + Math.max(SHORTEST_PAUSE, Math.min((deadline - now) / 3, keeper.commandTimeout)));
        }
        long life = Math.max(terms.ttl(), grantedAt + terms.atLeast() - now);
        Futures.when(keeper.store.extend(token, life), (held, failure) -> {
            if (held == null) {
                renewalFailed();
            } else if (held) {
                renewed(Keeper.validUntil(now, life));
            } else {
                gone();
            }
        });
    }

    private boolean isForgotten() {
        List<Tenure> open = tenures();
        return !open.isEmpty() && open.stream().filter(Tenure::isForgotten).count() == open.size();
    }

    private synchronized void renewed(long validUntil) {
        if (loss() == null) {
            deadline = Math.max(deadline, validUntil);
            renewing = false;
            provisional = false;
            planRenewal();
        }
    }

    private synchronized void renewalFailed() {
        if (renewing) {
            renewing = false;
            keeper.renewalFailures.increment();
            long now = keeper.clock.now();
            wakeAt(now + Math.max(SHORTEST_PAUSE, Math.min((deadline - now) / 8, LONGEST_PAUSE)));
        }
    }

    private void planRenewal() {
        // By the ttl and not the deadline, which a minimum hold can put far off: a deleted key should be noticed.
        wakeAt(
                terms.autoRenew()
                        ? Math.min(deadline - terms.ttl() / 3 * 2, keeper.clock.now() + terms.ttl() / 3)
                        : deadline);
    }

    private void wakeAt(long time) {
        alarm.cancel();
        if (!ended) {
            alarm = keeper.clock.at(Math.min(time, deadline), this::tick);
        }
    }

    /** The local queue, which decides what becomes of a hold. */
    public interface Owner {

        /** A lease has ended. Returns what {@link Hold#release} does, or true if the hold goes on. */
        CompletableFuture<Boolean> left(Hold hold, Tenure tenure, boolean used);

        void lost(Hold hold);
    }
}
