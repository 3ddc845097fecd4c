package io.github.redislock.internal.lease;

import io.github.redislock.internal.Chain;
import io.github.redislock.internal.Text;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.LockStore.Failure;
import io.github.redislock.internal.store.Mode;
import io.github.redislock.internal.store.Standing;
import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import java.lang.ref.WeakReference;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * One lease on a {@link HeldKey}. It is open at first, and then released or lost. A release can still turn out to be a
 * loss.
 */
public final class KeyLease extends Chain.Element<KeyLease> {
    private static final String OVERSTAYED = "it was held for longer than hold-at-most";
    private static final long FENCE_PAUSE = TimeUnit.MILLISECONDS.toNanos(50);
    private static final Log log = LogFactory.getLog(KeyLease.class);

    private final HeldKey heldKey;
    private final Thread thread;
    private final long since;

    private volatile long limit = Long.MAX_VALUE;
    private volatile Clock.Alarm limitAlarm = Clock.Alarm.NONE;
    private volatile @Nullable CompletableFuture<Long> drawing;
    private volatile boolean ended;
    private volatile @Nullable String loss;
    private volatile long fence;

    /** The loss listener. The reference is weak, to detect a lease that its user has dropped. */
    private volatile @Nullable WeakReference<Runnable> user;

    /** Called when the lock is lost after the {@code Lease} was garbage collected. */
    private @Nullable Runnable heir;

    private boolean warned;
    private volatile boolean mayWarnOfAge = true;

    KeyLease(HeldKey heldKey, Thread thread, long atMost, long fence) {
        this.heldKey = heldKey;
        this.thread = thread;
        this.fence = fence;
        this.since = heldKey.keeper.clock.now();

        heldKey.keeper.leases.increment();
        limitTo(atMost);
    }

    /**
     * Starts the time limits of these terms now. {@code lockAll} keeps each name on interim terms while it waits for
     * the others, and calls this when it has them all.
     */
    public CompletableFuture<?> restart(Terms terms) {
        limitTo(terms.atMost());
        heldKey.needUntil(limit);
        return heldKey.restart(terms);
    }

    private synchronized void limitTo(long atMost) {
        if (atMost != Clock.FOREVER && !ended) {
            limitAlarm.cancel();
            limit = heldKey.keeper.clock.now() + atMost;
            limitAlarm = heldKey.keeper.clock.urgentlyAt(limit, this::checkLimit);
        }
    }

    private void checkLimit() {
        if (heldKey.keeper.clock.now() >= limit) {
            lose(OVERSTAYED);
        }
    }

    /** Moves a fixed ttl and the limit to this long from now. The future fails if Redis did not answer. */
    public CompletableFuture<?> extend(long duration) {
        synchronized (this) {
            if (!isHeld() || (limit == Long.MAX_VALUE && heldKey.terms().autoRenew())) {
                return CompletableFuture.completedFuture(false);
            }
            if (limit != Long.MAX_VALUE) {
                limitTo(duration);
            }
        }
        heldKey.needUntil(limit);
        return heldKey.extend(duration);
    }

    /** Makes a minimum hold end this long from now. It applies at the release. */
    public void endMinimumIn(long nanos) {
        heldKey.endMinimumIn(nanos);
    }

    /** For a lease that is meant to last, such as a leader's. */
    public void expectLongHold() {
        mayWarnOfAge = false;
    }

    long limit() {
        return limit;
    }

    public LockKey key() {
        return heldKey.token().key();
    }

    public Mode mode() {
        return heldKey.token().mode();
    }

    /** The thread that asked for the lock. */
    public Thread thread() {
        return thread;
    }

    public long since() {
        return since;
    }

    /** When the lease ends unless it is renewed. */
    public long deadline() {
        return Math.min(heldKey.deadline(), limit);
    }

    /**
     * Sets the listener that an engine thread calls on a loss. Renewal stops when that listener becomes unreachable.
     */
    public void usedBy(Runnable lossListener, @Nullable Runnable ifUnreachable) {
        heir = ifUnreachable;
        user = new WeakReference<>(lossListener);
    }

    /** Why the lease was lost. Null if it is valid, or was valid until its release. */
    public @Nullable String loss() {
        if (ended) {
            return loss;
        }
        String reason = lapse();
        // The held key may expire after this lease was released. That is not a loss of this lease.
        return reason != null && ended ? loss : reason;
    }

    public boolean isHeld() {
        return lapse() == null && !ended;
    }

    /**
     * Ends the lease. The future never fails; when it completes, {@link #loss()} is final.
     *
     * @param used false if no work ran under the lease
     */
    public CompletableFuture<Boolean> release(boolean used) {
        return release(used, false);
    }

    /**
     * Ends the lease. Pass {@code mayBlock} only if this thread will wait for the future anyway, and holds no monitor.
     */
    public CompletableFuture<Boolean> release(boolean used, boolean mayBlock) {
        if (!end(null)) {
            return CompletableFuture.completedFuture(true);
        }
        // A release that blocks would delay the report of a loss.
        CompletableFuture<Standing> released = heldKey.owner.left(heldKey, this, used, mayBlock && loss == null);
        if (loss != null) {
            report();
            return released.thenApply(Standing.HELD::equals);
        }
        return released.thenApply(standing -> {
            if (standing != Standing.HELD) {
                loss = reason(standing);
                report();
            }
            return standing == Standing.HELD;
        });
    }

    /** Ends a lease that never reached a user. */
    public void discard() {
        Futures.when(release(false), (held, failure) -> {});
    }

    /** The fencing token, or 0 while the lease has none. */
    public long fence() {
        return fence;
    }

    /** Gets the fencing token, retrying until the deadline. Completes with 0 if the lease ends first. */
    public CompletableFuture<Long> drawFence(long deadline) {
        CompletableFuture<Long> drawn = new CompletableFuture<>();
        Clock.Alarm timeout = heldKey.keeper.clock.at(
                deadline,
                () -> drawn.completeExceptionally(new TimeoutException("Redis did not give a fencing token in time")));
        Futures.when(drawn, (token, failure) -> timeout.cancel());
        drawing = drawn;
        drawFence(drawn);
        return drawn;
    }

    private void drawFence(CompletableFuture<Long> drawn) {
        LeaseKeeper keeper = heldKey.keeper;
        if (drawn.isDone() || !isHeld()) {
            drawn.complete(fence);
            return;
        }
        Futures.when(keeper.store.fence(heldKey.token()), (answer, failure) -> {
            if (answer != null) {
                if (answer.standing() != Standing.HELD) {
                    heldKey.gone(answer.standing());
                }
                drawn.complete(keep(answer.token()));
            } else if (failure != null && keeper.store.classify(failure) == Failure.REFUSED) {
                drawn.completeExceptionally(failure);
            } else {
                keeper.clock.at(keeper.clock.now() + FENCE_PAUSE, () -> drawFence(drawn));
            }
        });
    }

    private synchronized long keep(long token) {
        // After this lease, the held key may serve another. Its fencing token could be lower than one that arrives only
        // now.
        if (fence == 0 && token != 0 && !ended) {
            fence = token;
            heldKey.drew(token);
        }
        return fence;
    }

    void lose(String reason) {
        if (end(reason)) {
            Futures.when(heldKey.owner.left(heldKey, this, true, false), (held, failure) -> {});
            report();
        }
    }

    boolean isForgotten() {
        WeakReference<Runnable> reference = user;
        boolean forgotten = reference != null && reference.get() == null;
        if (forgotten && !warned) {
            warned = true;
            log.warn("A lease on lock " + key() + ", taken by thread " + Text.quote(thread.getName())
                    + ", was dropped without close(). It is no longer renewed and will expire.");
        }
        return forgotten;
    }

    /** Warns once about a lease that has been open for a long time, because its work may be stuck. */
    void checkAge(long now) {
        if (mayWarnOfAge && heldKey.keeper.warnIfLong(this, now - since)) {
            mayWarnOfAge = false;
        }
    }

    static String reason(Standing standing) {
        return switch (standing) {
            case REVOKED -> "it was revoked";
            case OTHER_HOLDER -> "another holder has it, after its key was deleted, evicted or lost by Redis";
            default -> "its key is gone from Redis: it was deleted, evicted, or lost in a restart or a failover";
        };
    }

    private @Nullable String lapse() {
        String reason = heldKey.loss();
        return reason == null && limit != Long.MAX_VALUE && heldKey.keeper.clock.now() >= limit ? OVERSTAYED : reason;
    }

    private boolean end(@Nullable String reason) {
        synchronized (this) {
            if (ended) {
                return false;
            }
            loss = reason != null ? reason : lapse();
            ended = true;
        }
        limitAlarm.cancel();
        CompletableFuture<Long> awaited = drawing;
        if (awaited != null) {
            awaited.complete(fence);
        }
        heldKey.keeper.leases.decrement();
        return true;
    }

    private void report() {
        heldKey.keeper.lost(key(), loss);
        WeakReference<Runnable> reference = user;
        Runnable listener = reference == null ? null : reference.get();
        if (listener != null) {
            listener.run();
        } else if (heir != null) {
            heir.run();
        }
    }
}
