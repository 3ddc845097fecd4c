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
 * Stands for a lock again and again. A round begins only when the last is over, so the listener's calls alternate.
 *
 * <pre>
 * A round is   While                                               Until
 * waiting      it has no lease                                     it wins; it is over on a failure or a resignation
 * leading      it has its lease, and {@code elected} was called    a loss, the notice before one, or a resignation
 * ending       {@code deposed} runs and the lease is released      both are done
 * over                                                             the next round, if the candidate still stands
 * </pre>
 */
final class Election implements Candidacy {
    private static final Log log = LogFactory.getLog(Election.class);
    private static final long PAUSE_AFTER_FAILURE = TimeUnit.SECONDS.toNanos(1);
    private static final long LONGEST_NOTICE = TimeUnit.MILLISECONDS.toNanos(375);

    private final Engine engine;
    private final Supplier<Taking> office;
    private final LeaderListener listener;

    /** How long before its lease could end a leader steps down, so that it is told before another leader can start. */
    private final long notice;

    private volatile @Nullable Round round;
    private boolean standing;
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
        Round present = round;
        return present != null && present.isLeading();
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

    /** The future completes when the present round is over. */
    CompletableFuture<Boolean> resign() {
        Round last;
        synchronized (this) {
            standing = false;
            last = round;
        }
        if (last == null) {
            return CompletableFuture.completedFuture(true);
        }
        last.end();
        return last.over;
    }

    private void nextRound() {
        Round next = new Round();
        synchronized (this) {
            Round last = round;
            if (!standing || (last != null && !last.over.isDone())) {
                return;
            }
            round = next;
        }
        next.await();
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

    private final class Round {
        private final CompletableFuture<Boolean> ending = new CompletableFuture<>();
        private final CompletableFuture<Boolean> over = new CompletableFuture<>();
        private volatile @Nullable ScopedLease term;

        boolean isLeading() {
            ScopedLease lease = term;
            return lease != null && lease.isHeld() && !ending.isDone();
        }

        /** Ends the wait or the term. */
        void end() {
            ending.complete(true);
        }

        void await() {
            CompletableFuture<ScopedLease> won = new CompletableFuture<>();
            Futures.when(ending, (ended, failure) -> won.cancel(false));
            Futures.when(won, (lease, failure) -> {
                if (lease != null) {
                    lead(lease);
                    return;
                }
                if (!won.isCancelled()) {
                    log.warn("A candidate could not stand for election, and will try again", failure);
                }
                finish(PAUSE_AFTER_FAILURE);
            });
            office.get().takeAsync(won, lease -> {
                if (!won.complete(lease)) {
                    lease.endMinimumIn(Duration.ZERO);
                    Futures.when(lease.closeAsync(), (closed, loss) -> {});
                }
            });
        }

        private void lead(ScopedLease lease) {
            lease.expectLongHold();
            lease.onLost(this::end);
            watch(lease);
            boolean inOffice = !ending.isDone();
            term = lease;
            boolean failed = inOffice && !tell(() -> listener.elected(lease));
            if (failed) {
                end();
            }
            Futures.when(
                    ending,
                    (ended, failure) -> engine.lossCallbacks.execute(() -> {
                        if (inOffice) {
                            tell(listener::deposed);
                        }
                        Futures.when(lease.closeAsync(), (closed, loss) -> finish(failed ? PAUSE_AFTER_FAILURE : 0));
                    }));
        }

        private void watch(ScopedLease lease) {
            long now = engine.clock.now();
            long stepDownAt = lease.deadline() - notice;
            if (!lease.isHeld() || now >= stepDownAt) {
                end();
            } else if (!ending.isDone()) {
                engine.clock.urgentlyAt(Math.min(stepDownAt, now + PAUSE_AFTER_FAILURE), () -> watch(lease));
            }
        }

        private void finish(long pause) {
            over.complete(true);
            engine.clock.at(engine.clock.now() + pause, () -> engine.callbacks.execute(Election.this::nextRound));
        }
    }
}
