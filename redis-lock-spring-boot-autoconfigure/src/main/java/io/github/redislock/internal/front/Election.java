package io.github.redislock.internal.front;

import io.github.redislock.Candidacy;
import io.github.redislock.LeaderListener;
import io.github.redislock.internal.lease.Terms;
import io.github.redislock.internal.scope.ScopedLease;
import io.github.redislock.internal.time.Futures;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Stands for a lock again and again. Each round is: wait, {@code elected}, the term, {@code deposed}, release. The next
 * begins only when one has ended, so the listener's calls alternate.
 */
final class Election implements Candidacy {
    private static final Log log = LogFactory.getLog(Election.class);
    private static final long PAUSE_AFTER_FAILURE = TimeUnit.SECONDS.toNanos(1);
    private static final long LONGEST_NOTICE = TimeUnit.MILLISECONDS.toNanos(375);

    private final Engine engine;
    private final Supplier<Taking> office;
    private final LeaderListener listener;

    /** How long before its lease could end a leader steps down, so that it hears of that before anyone can succeed it. */
    private final long notice;

    /** Completing it ends the present round's wait or term. */
    private volatile CompletableFuture<Boolean> ending = CompletableFuture.completedFuture(true);

    private CompletableFuture<Boolean> roundOver = ending;
    private boolean standing;
    private volatile @Nullable ScopedLease leading;
    private volatile @Nullable Thread listening;

    private Election(Engine engine, Supplier<Taking> office, Terms terms, LeaderListener listener) {
        this.engine = engine;
        this.office = office;
        this.listener = listener;
        this.notice = Math.min(Math.min(terms.ttl(), terms.atMost()) / 6, LONGEST_NOTICE);
    }

    static Election begin(Engine engine, Supplier<Taking> office, Terms terms, LeaderListener listener) {
        Election election = new Election(engine, office, terms, listener);
        engine.register(election);
        return election;
    }

    @Override
    public boolean isLeader() {
        ScopedLease lease = leading;
        return lease != null && lease.isHeld() && !ending.isDone();
    }

    @Override
    public void close() {
        engine.unregister(this);
        CompletableFuture<Boolean> resigned = resign();
        if (!Thread.currentThread().equals(listening)) {
            Futures.await(resigned, engine.shutdownTimeout + engine.commandTimeout, false);
        }
    }

    void stand() {
        synchronized (this) {
            standing = true;
        }
        nextRound();
    }

    CompletableFuture<Boolean> resign() {
        CompletableFuture<Boolean> over;
        CompletableFuture<Boolean> end;
        synchronized (this) {
            standing = false;
            over = roundOver;
            end = ending;
        }
        end.complete(true);
        return over;
    }

    private void nextRound() {
        CompletableFuture<Boolean> end = new CompletableFuture<>();
        CompletableFuture<Boolean> over = new CompletableFuture<>();
        synchronized (this) {
            if (!standing || !roundOver.isDone()) {
                return;
            }
            ending = end;
            roundOver = over;
        }
        CompletableFuture<ScopedLease> won = new CompletableFuture<>();
        Futures.when(end, (ended, failure) -> won.cancel(false));
        Futures.when(won, (lease, failure) -> {
            if (lease != null) {
                lead(lease, end, over);
                return;
            }
            if (!won.isCancelled()) {
                log.warn("A candidate could not stand for election, and will try again", failure);
            }
            finishRound(over, PAUSE_AFTER_FAILURE);
        });
        office.get().takeAsync(won, lease -> {
            if (!won.complete(lease)) {
                lease.endMinimumIn(Duration.ZERO);
                Futures.when(lease.closeAsync(), (closed, loss) -> {});
            }
        });
    }

    private void lead(ScopedLease lease, CompletableFuture<Boolean> end, CompletableFuture<Boolean> over) {
        lease.expectLongHold();
        lease.onLost(() -> end.complete(true));
        watch(lease, end);
        boolean inOffice = !end.isDone();
        leading = lease;
        boolean failed = inOffice && !tell(() -> listener.elected(lease));
        if (failed) {
            end.complete(true);
        }
        Futures.when(
                end,
                (ended, failure) -> engine.lossCallbacks.execute(() -> {
                    leading = null;
                    if (inOffice) {
                        tell(listener::deposed);
                    }
                    Futures.when(
                            lease.closeAsync(), (closed, loss) -> finishRound(over, failed ? PAUSE_AFTER_FAILURE : 0));
                }));
    }

    private void watch(ScopedLease lease, CompletableFuture<Boolean> end) {
        long stepDownAt = lease.deadline() - notice;
        if (!lease.isHeld() || engine.clock.now() >= stepDownAt) {
            end.complete(true);
        } else if (!end.isDone()) {
            engine.clock.urgentlyAt(
                    Math.min(stepDownAt, engine.clock.now() + PAUSE_AFTER_FAILURE), () -> watch(lease, end));
        }
    }

    private void finishRound(CompletableFuture<Boolean> over, long pause) {
        over.complete(true);
        engine.clock.at(engine.clock.now() + pause, () -> engine.callbacks.execute(this::nextRound));
    }

    private boolean tell(Runnable news) {
        listening = Thread.currentThread();
        try {
            news.run();
            return true;
        } catch (RuntimeException | Error e) {
            log.error("A leader listener failed", e);
            return false;
        } finally {
            listening = null;
        }
    }
}
