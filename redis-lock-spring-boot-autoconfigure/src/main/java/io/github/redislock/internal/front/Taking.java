package io.github.redislock.internal.front;

import io.github.redislock.internal.lease.KeyLease;
import io.github.redislock.internal.lease.Terms;
import io.github.redislock.internal.monitor.LockObserver;
import io.github.redislock.internal.queue.Outcome;
import io.github.redislock.internal.queue.Request;
import io.github.redislock.internal.scope.CountedLease;
import io.github.redislock.internal.scope.LeaseOwner;
import io.github.redislock.internal.scope.ScopedLease;
import io.github.redislock.internal.scope.Scopes;
import io.github.redislock.internal.scope.ThreadLeases;
import io.github.redislock.internal.scope.Transaction;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.Mode;
import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import io.github.redislock.internal.transaction.DataAccess;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Gets the lease for one call. It re-enters what it can, waits for the other names, and tells the observer. */
final class Taking {
    private static final Outcome NOTHING_NEW = new Outcome.Granted(List.of());

    private final Engine engine;
    private final LockNames names;
    private final List<LockKey> keys;
    private final Terms terms;
    private final LeaseOwner owner;
    private final Options options;
    private final long wait;
    private LockObserver.@Nullable Call call;

    Taking(Engine engine, LockNames names, Mode mode, Options options, LeaseOwner owner, long wait) {
        this.engine = engine;
        this.names = names;
        this.keys = names.keys();
        this.terms = options.terms(mode);
        this.owner = owner;
        this.options = options;
        this.wait = wait;
    }

    /** Waits on this thread, and throws if the lock is busy. */
    ScopedLease take(boolean interruptible) {
        return Objects.requireNonNull(take(true, interruptible));
    }

    /** Waits on this thread, and returns null if the lock is busy. */
    @Nullable
    ScopedLease tryTake(boolean interruptible) {
        return take(false, interruptible);
    }

    /**
     * Waits without blocking a thread. Passes the lease to {@code then} on a thread of the template, unless
     * {@code result} is done.
     */
    void takeAsync(CompletableFuture<?> result, Consumer<ScopedLease> then) {
        @Nullable CountedLease[] parts = Scopes.share(keys, terms.mode(), owner, options.ownLeases);
        List<LockKey> missing = missing(parts);
        CompletableFuture<Outcome> pending =
                missing.isEmpty() ? CompletableFuture.completedFuture(NOTHING_NEW) : enqueue(missing, true, false);
        Futures.when(result, (value, failure) -> pending.cancel(false));
        Futures.when(
                pending,
                (outcome, cancellation) -> engine.callbacks.execute(() -> {
                    if (outcome == null || result.isDone()) {
                        giveUp(outcome);
                        engine.scopes.retreat(parts, owner);
                    } else if (outcome instanceof Outcome.Granted granted) {
                        then.accept(lease(parts, granted.keyLeases()));
                    } else {
                        failed(outcome);
                        engine.scopes.retreat(parts, owner);
                        result.completeExceptionally(Failures.of(outcome, wait));
                    }
                }));
    }

    private @Nullable ScopedLease take(boolean busyThrows, boolean interruptible) {
        LockKey beingRead = terms.mode().isExclusive() ? engine.scopes.beingRead(keys) : null;
        if (beingRead != null) {
            if (busyThrows) {
                throw Scopes.upgradeRefused(beingRead);
            }
            return null;
        }
        @Nullable CountedLease[] parts = engine.scopes.reenter(keys, terms.mode(), owner);
        ScopedLease lease = null;
        try {
            List<? extends Transaction> transactions = engine.scopes.transactions();
            DataAccess access = new DataAccess(
                    keys, terms.mode(), options.holdsUntilCommit(terms.mode()) ? transactions : List.of());
            List<LockKey> missing = missing(parts);
            Outcome outcome = NOTHING_NEW;
            if (!missing.isEmpty()) {
                if (!options.currentReads) {
                    access.refuseOlderSnapshot();
                }
                access.releaseIdleConnections();
                outcome = await(missing, busyThrows, interruptible);
            }
            if (outcome instanceof Outcome.Granted granted) {
                lease = lease(parts, granted.keyLeases());
                lease.join(transactions);
                return prepared(lease, access, granted.keyLeases());
            }
            failed(outcome);
            if (busyThrows || !(outcome instanceof Outcome.Busy)) {
                throw Failures.of(outcome, wait);
            }
            return null;
        } finally {
            if (lease == null) {
                engine.scopes.retreat(parts, owner);
            }
        }
    }

    private ScopedLease prepared(ScopedLease lease, DataAccess access, List<KeyLease> newlyTaken) {
        try {
            access.guard();
            if (!newlyTaken.isEmpty()) {
                access.refresh();
            }
        } catch (RuntimeException | Error e) {
            // The work has not run, so the minimum hold does not apply.
            if (!newlyTaken.isEmpty()) {
                lease.endMinimumIn(Duration.ZERO);
            }
            Work.closeAfter(e, lease);
            throw e;
        }
        if (owner == LeaseOwner.HANDLE) {
            ThreadLeases.addHandle(lease);
        }
        return lease;
    }

    private List<LockKey> missing(@Nullable CountedLease[] parts) {
        if (parts.length == 1) {
            return parts[0] == null ? keys : List.of();
        }
        return IntStream.range(0, parts.length)
                .filter(i -> parts[i] == null)
                .mapToObj(keys::get)
                .toList();
    }

    private Outcome await(List<LockKey> missing, boolean wantsHolder, boolean interruptible) {
        Thread thread = Thread.currentThread();
        if (interruptible && thread.isInterrupted()) {
            throw Failures.interrupted(missing.get(0));
        }
        CompletableFuture<Outcome> pending = enqueue(missing, wantsHolder, interruptible && Futures.mayBlockInClient());
        Futures.await(pending, Clock.FOREVER, interruptible);
        if (interruptible && thread.isInterrupted()) {
            giveUp(pending.cancel(false) ? null : pending.join());
            throw Failures.interrupted(missing.get(0));
        }
        return pending.join();
    }

    private CompletableFuture<Outcome> enqueue(List<LockKey> missing, boolean wantsHolder, boolean mayBlock) {
        call = engine.monitor.waiting(missing.get(0).name(), terms.mode(), options.group);
        long now = engine.clock.now();
        Request request = new Request(
                terms, Thread.currentThread(), now, now + wait, now + wait + engine.commandTimeout, wantsHolder);
        return missing.size() == 1
                ? engine.localLocks.acquire(missing.get(0), request, mayBlock)
                : engine.localLocks.acquireAll(missing, request, engine.scopes.holdsAny());
    }

    private ScopedLease lease(@Nullable CountedLease[] parts, List<KeyLease> keyLeases) {
        if (call != null) {
            call.acquired();
        }
        return engine.scopes.lease(
                parts, keyLeases, terms.mode(), owner, options.holdsUntilCommit(terms.mode()), names.mapped(), call);
    }

    private void giveUp(@Nullable Outcome late) {
        if (late instanceof Outcome.Granted granted) {
            granted.keyLeases().forEach(KeyLease::discard);
        }
        failed(null);
    }

    private void failed(@Nullable Outcome outcome) {
        if (call != null) {
            call.failed(
                    outcome == null
                            ? LockObserver.Outcome.ABANDONED
                            : outcome instanceof Outcome.Busy
                                    ? LockObserver.Outcome.BUSY
                                    : LockObserver.Outcome.UNAVAILABLE);
        }
    }
}
