package io.github.redislock.internal.scope;

import io.github.redislock.Lease;
import io.github.redislock.LockLostException;
import io.github.redislock.LockUnavailableException;
import io.github.redislock.internal.Checks;
import io.github.redislock.internal.MinimumHold;
import io.github.redislock.internal.monitor.LockObserver;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.Mode;
import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The lease that one call gets. It has a share in the {@link CountedLease} of each of its names, in sorted order. */
public final class ScopedLease implements Lease, MinimumHold {
    private static final Log log = LogFactory.getLog(ScopedLease.class);

    private final Scopes scopes;
    private final CountedLease[] parts;
    private final Mode mode;
    private final boolean holdUntilCommit;
    private final @Nullable Map<String, String> mappedNames;
    private final LockObserver.@Nullable Call call;
    private @Nullable CallSite lockedAt;

    private volatile LeaseOwner owner;
    private volatile boolean closed;

    /**
     * Set when the close has completed with no loss. The counted leases may live on, but a later loss does not affect
     * this lease.
     */
    private volatile boolean clean;

    private volatile boolean pinned;
    private @Nullable List<Runnable> lossCallbacks;

    ScopedLease(
            Scopes scopes,
            CountedLease[] parts,
            Mode mode,
            LeaseOwner owner,
            boolean holdUntilCommit,
            @Nullable Map<String, String> mappedNames,
            LockObserver.@Nullable Call call) {
        this.scopes = scopes;
        this.parts = parts;
        this.mode = mode;
        this.owner = owner;
        this.holdUntilCommit = holdUntilCommit;
        this.mappedNames = mappedNames;
        this.call = call;
    }

    /** Prevents these transactions from committing if this lease is lost. */
    public void join(List<? extends Transaction> transactions) {
        transactions.forEach(transaction -> transaction.watch(this));
    }

    /** Marks this as the lease of a {@code Lock} view, whose thread may never close it. */
    public void lockedAt(CallSite site) {
        lockedAt = site;
    }

    @Nullable
    CallSite lockedAt() {
        return lockedAt;
    }

    Mode mode() {
        return mode;
    }

    List<LockKey> keys() {
        return Fencing.keys(parts);
    }

    boolean has(CountedLease counted) {
        int index = Collections.binarySearch(keys(), counted.keyLease.key());
        return index >= 0 && parts[index] == counted;
    }

    /** Adds this lease's counted leases for the wanted keys to {@code found}. The keys must be sorted. */
    void collect(List<LockKey> wanted, Map<LockKey, CountedLease> found) {
        List<LockKey> keys = keys();
        for (LockKey key : keys.size() < wanted.size() ? keys : wanted) {
            int index = Collections.binarySearch(keys, key);
            if (index >= 0) {
                found.put(key, parts[index]);
            }
        }
    }

    /** Whether a mapper made this lease's names. */
    public boolean isMapped() {
        return mappedNames != null && !mappedNames.isEmpty();
    }

    boolean isClosed() {
        return closed;
    }

    boolean isLost() {
        return loss(false) != null;
    }

    @Override
    public String name() {
        return parts[0].keyLease.key().name();
    }

    @Override
    public boolean isHeld() {
        for (CountedLease part : parts) {
            if (!part.keyLease.isHeld()) {
                return false;
            }
        }
        return !closed;
    }

    @Override
    public void ensureHeld() {
        ensureNotLost();
        if (closed) {
            throw new IllegalStateException("The lease on lock " + parts[0].keyLease.key() + " has been closed");
        }
    }

    public void ensureNotLost() {
        LockLostException loss = loss(false);
        if (loss != null) {
            throw loss;
        }
    }

    /** Turns off the warning about a long hold, as for a leader. */
    public void expectLongHold() {
        Arrays.stream(parts).forEach(part -> part.keyLease.expectLongHold());
    }

    /** When the lease ends unless it is renewed. */
    public long deadline() {
        return Arrays.stream(parts)
                .mapToLong(part -> part.keyLease.deadline())
                .min()
                .orElseThrow();
    }

    @Override
    public Duration remaining() {
        return Duration.ofNanos(isHeld() ? Math.max(0, deadline() - scopes.clock.now()) : 0);
    }

    @Override
    public void extend(Duration duration) {
        long nanos = Clock.nanos(Checks.ttl("The duration", duration));
        ensureHeld();
        CompletableFuture<Void> extended = Futures.all(
                Arrays.stream(parts).map(part -> part.keyLease.extend(nanos)).toList());
        boolean answered = Futures.await(extended, scopes.commandTimeout, false);
        ensureHeld();
        if (!answered || extended.isCompletedExceptionally()) {
            throw new LockUnavailableException(
                    name(),
                    "Redis did not confirm the extension of lock " + parts[0].keyLease.key(),
                    // Redis may have answered since the wait ended.
                    extended.handle((done, failure) -> failure == null ? null : failure.getCause())
                            .getNow(null));
        }
    }

    @Override
    public void endMinimumIn(Duration time) {
        for (CountedLease part : parts) {
            part.keyLease.endMinimumIn(time.toNanos());
        }
    }

    @Override
    public void onLost(Runnable callback) {
        Checks.given("The callback", callback);
        boolean first;
        synchronized (this) {
            first = lossCallbacks == null;
            if (lossCallbacks == null) {
                lossCallbacks = new ArrayList<>(1);
            }
            lossCallbacks.add(callback);
        }
        if (first && !closed) {
            Arrays.stream(parts).forEach(part -> part.listen(this));
            scopes.listenedTo.add(this);
            if (closed) {
                scopes.listenedTo.remove(this);
            }
        }
        if (loss(false) != null) {
            reportLoss();
        }
    }

    void reportLoss() {
        scopes.listenedTo.remove(this);
        List<Runnable> due;
        synchronized (this) {
            if (lossCallbacks == null) {
                return;
            }
            due = List.copyOf(lossCallbacks);
            lossCallbacks.clear();
        }
        due.forEach(callback -> scopes.lossCallbacks.execute(() -> {
            try {
                callback.run();
            } catch (RuntimeException e) {
                log.error("An onLost callback of lock " + parts[0].keyLease.key() + " failed", e);
            }
        }));
    }

    @Override
    public long fencingToken() {
        if (parts.length > 1) {
            throw new IllegalStateException("This lease has " + parts.length
                    + " names, each with its own fencing token: call fencingToken(name)");
        }
        return Fencing.token(scopes, this, mode, parts[0].keyLease);
    }

    @Override
    public long fencingToken(String name) {
        return Fencing.token(
                scopes,
                this,
                mode,
                Fencing.named(parts, mappedNames == null ? name : mappedNames.getOrDefault(Checks.name(name), name)));
    }

    @Override
    public void close() {
        close(true);
    }

    /** {@code workDone} is false if the work under the lease threw. */
    public void close(boolean workDone) {
        if (!beginClose()) {
            return;
        }
        List<? extends Transaction> transactions = transactions();
        Futures.await(leave(transactions, Futures.mayBlockInClient()), scopes.commandTimeout, false);
        LockLostException loss = finishClose(workDone && transactions.isEmpty());
        if (loss != null) {
            join(transactions);
            throw loss;
        }
        transactions.forEach(transaction -> transaction.unwatch(this));
    }

    @Override
    public CompletableFuture<Void> closeAsync() {
        return closeAsync(true);
    }

    public CompletableFuture<Void> closeAsync(boolean workDone) {
        CompletableFuture<Void> result = new CompletableFuture<>();
        if (!beginClose()) {
            result.complete(null);
            return result;
        }
        List<? extends Transaction> transactions = transactions();
        join(transactions);
        CompletableFuture<Boolean> left = leave(transactions, false);
        scopes.clock.orElse(left, scopes.clock.now() + scopes.commandTimeout, true);
        Executor next = left.isDone() && !transactions.isEmpty() ? Runnable::run : scopes.callbacks;
        Futures.when(
                left,
                (held, failure) -> next.execute(
                        () -> Futures.complete(result, null, finishClose(workDone && transactions.isEmpty()))));
        return result;
    }

    /** Ends the scope on this thread and in its transaction, and keeps the lease open for async work. */
    public synchronized void detach() {
        if (!closed) {
            pin(transactions());
            leaveThread();
        }
    }

    synchronized void leaveThread() {
        if (!closed) {
            Arrays.stream(parts).forEach(CountedLease::scopeBecomesStage);
            owner = LeaseOwner.STAGE;
        }
    }

    private synchronized boolean beginClose() {
        boolean first = !closed;
        closed = true;
        return first;
    }

    private CompletableFuture<Boolean> leave(List<? extends Transaction> transactions, boolean mayBlock) {
        pin(transactions);
        return parts.length == 1
                ? parts[0].leave(owner, mayBlock)
                : Futures.all(Arrays.stream(parts)
                                .map(part -> part.leave(owner, false))
                                .toList())
                        .thenApply(done -> true);
    }

    private void pin(List<? extends Transaction> transactions) {
        for (int i = 0; holdUntilCommit && i < transactions.size(); i++) {
            pinned = true;
            for (CountedLease part : parts) {
                if (transactions.get(i).pin(part, scopes.commandTimeout)) {
                    part.pin(scopes.leasesOfThisThread());
                }
            }
        }
    }

    private @Nullable LockLostException finishClose(boolean workCompleted) {
        LockLostException loss = loss(workCompleted);
        if (loss != null) {
            reportLoss();
        } else {
            clean = true;
        }
        if (lossCallbacks != null) {
            scopes.listenedTo.remove(this);
        }
        // While a transaction keeps the lock, the callbacks must still be told of a loss.
        if (!pinned && lossCallbacks != null) {
            Arrays.stream(parts).forEach(part -> part.forget(this));
        }
        if (call != null) {
            call.ended(loss != null);
        }
        return loss;
    }

    private @Nullable LockLostException loss(boolean workCompleted) {
        for (int i = 0; i < parts.length && !clean; i++) {
            // In a nested scope, the work is not complete: the exception will end the outer scope's work early.
            LockLostException loss =
                    parts[i].keyLease.loss() == null ? null : parts[i].loss(workCompleted && !parts[i].isInScope());
            if (loss != null) {
                return loss;
            }
        }
        return null;
    }

    private List<? extends Transaction> transactions() {
        return owner == LeaseOwner.STAGE ? List.of() : scopes.transactions();
    }

    @Override
    public String toString() {
        String state = isLost() ? "lost" : closed ? "closed" : "held";
        return "Lease on " + mode + " lock " + parts[0].keyLease.key()
                + (parts.length == 1 ? "" : " and " + (parts.length - 1) + " more") + " (" + state + ")";
    }
}
