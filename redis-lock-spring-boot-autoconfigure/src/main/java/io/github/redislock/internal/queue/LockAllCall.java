package io.github.redislock.internal.queue;

import io.github.redislock.internal.lease.KeyLease;
import io.github.redislock.internal.lease.Terms;
import io.github.redislock.internal.store.JointStep;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Takes several names. Where one script can reach them all, a {@link JointContender} tries first. Otherwise, or if that
 * gives up, the call takes them in order. It then tries many at once, but waits only for the lowest name that it lacks.
 * While it waits, it holds no name above that one. All callers use the same order, so they cannot deadlock.
 *
 * <p>One step follows another, so only {@link #awaited} is shared with a thread that cancels.
 */
final class LockAllCall {
    /**
     * How many names to try at once after a wait. The number grows with each round that finds no busy name, so the cost
     * of busy names stays linear.
     */
    private static final int CAUTIOUS_WINDOW = 16;

    /**
     * If no more names than this are left after a wait, they are awaited one by one. They are probably busy too, and
     * trying them first would only keep the other names locked for longer.
     */
    private static final int FEW = 2;

    /** Redis does nothing else while a script runs. */
    private static final int MOST_IN_ONE_SCRIPT = 32;

    /** For how long at most a call waits with no name in hand. Later calls may take its free names meanwhile. */
    private static final long LONGEST_COURTESY = TimeUnit.MILLISECONDS.toNanos(100);

    private final LocalLocks locks;
    private final List<LockKey> keys;
    private final Request request;

    /** The terms while names are still missing: the wait must not use up a fixed ttl or {@code holdAtMost}. */
    private final Terms interim;

    private final List<KeyLease> taken = new ArrayList<>();
    private final CompletableFuture<Outcome> result = new CompletableFuture<>();
    private volatile @Nullable CompletableFuture<?> awaited;

    LockAllCall(LocalLocks locks, List<LockKey> keys, Request request) {
        this.locks = locks;
        this.keys = keys;
        this.request = request;
        Terms terms = request.terms();
        this.interim = new Terms(
                terms.mode(),
                terms.usableTtl(),
                true,
                terms.atLeast(),
                Clock.FOREVER,
                terms.retryInterval(),
                terms.fenced());
    }

    CompletableFuture<Outcome> start(boolean nested) {
        Futures.when(result, (outcome, cancellation) -> cancelAwaited());
        long courtesy = Math.min(LONGEST_COURTESY, (request.waitEnd() - request.start()) / 2);
        long courtesyEnd = request.start() + courtesy;
        List<CompletableFuture<?>> earlier = nested ? List.of() : locks.lockAllOrder.enter(keys, result);
        Runnable inOrder = () -> locks.lockAllOrder.follow(earlier, courtesyEnd, result, () -> tryNext(keys.size()));
        JointStep step = courtesy > 0 && maySendJointly(earlier) ? locks.store.jointStep(keys) : null;
        if (step == null) {
            inOrder.run();
            return result;
        }
        JointContender joint = new JointContender(locks, keys, request, interim, step, courtesyEnd);
        awaited = joint.outcome;
        joint.start();
        Futures.when(joint.outcome, (leases, cancellation) -> {
            if (leases != null && !leases.isEmpty()) {
                taken.addAll(leases);
                finish();
            } else if (leases != null && joint.hasWaited()) {
                // Straight to a queue, where it keeps its position.
                awaitNext();
            } else if (leases != null) {
                inOrder.run();
            }
        });
        return result;
    }

    private boolean maySendJointly(List<CompletableFuture<?>> earlier) {
        // Behind one call that wants all these names, it is better to wait in memory and have them passed on.
        boolean behindItsLike =
                earlier.size() == keys.size() && earlier.stream().distinct().count() == 1;
        return locks.handOff
                && !locks.isRefusing()
                && !behindItsLike
                && keys.size() <= MOST_IN_ONE_SCRIPT
                && !interim.fenced()
                && locks.limitReached() == null;
    }

    private void tryNext(int window) {
        if (result.isDone() || taken.size() == keys.size()) {
            finish();
            return;
        }
        long now = locks.clock.now();
        boolean lastChance = now >= request.waitEnd();
        Request once = new Request(
                interim,
                request.thread(),
                now,
                now,
                Math.min(request.deadline(), now + locks.commandTimeout),
                lastChance && request.wantsHolder());
        List<CompletableFuture<Outcome>> tries =
                keys.subList(taken.size(), Math.min(keys.size(), taken.size() + window)).stream()
                        .map(key -> locks.acquire(key, once, false))
                        .toList();
        Futures.when(Futures.all(tries), (done, failure) -> tried(tries));
    }

    private void tried(List<CompletableFuture<Outcome>> tries) {
        Outcome miss = null;
        List<KeyLease> beyond = new ArrayList<>();
        for (CompletableFuture<Outcome> attempt : tries) {
            Outcome outcome = attempt.join();
            if (outcome instanceof Outcome.Granted granted) {
                (miss == null ? taken : beyond).addAll(granted.keyLeases());
            } else if (miss == null) {
                miss = outcome;
            }
        }
        if (miss == null) {
            tryNext(tries.size() * 4);
        } else if (locks.clock.now() < request.waitEnd()) {
            beyond.forEach(KeyLease::discard);
            awaitNext();
        } else {
            taken.addAll(beyond);
            fail(miss);
        }
    }

    private void awaitNext() {
        long now = locks.clock.now();
        Request patient = new Request(
                interim,
                request.thread(),
                now,
                request.waitEnd(),
                request.deadline(),
                request.wantsHolder(),
                now - request.start());
        CompletableFuture<Outcome> next = locks.acquire(keys.get(taken.size()), patient, false);
        awaited = next;
        if (result.isDone()) {
            cancelAwaited();
        }
        Futures.when(next, (outcome, cancellation) -> {
            if (outcome instanceof Outcome.Granted granted) {
                taken.addAll(granted.keyLeases());
                int left = keys.size() - taken.size();
                if (left > 0 && left <= FEW && locks.clock.now() < request.waitEnd()) {
                    awaitNext();
                } else {
                    tryNext(CAUTIOUS_WINDOW);
                }
            } else if (outcome != null) {
                fail(outcome);
            } else {
                finish();
            }
        });
    }

    private void finish() {
        if (result.isDone()) {
            taken.forEach(KeyLease::discard);
            return;
        }
        CompletableFuture<Void> restarted = Futures.all(taken.stream()
                .map(keyLease -> keyLease.restart(request.terms()))
                .toList());
        CompletableFuture<Boolean> confirmed = restarted.handle((done, failure) -> failure == null);
        locks.clock.orElse(confirmed, request.deadline(), false);
        Futures.when(confirmed, (inTime, failure) -> deliver(Boolean.TRUE.equals(inTime)));
    }

    private void deliver(boolean confirmed) {
        Optional<KeyLease> lost =
                taken.stream().filter(keyLease -> !keyLease.isHeld()).findFirst();
        if (confirmed && lost.isEmpty()) {
            if (!result.complete(new Outcome.Granted(taken))) {
                taken.forEach(KeyLease::discard);
            }
        } else if (locks.clock.now() < request.waitEnd()) {
            taken.forEach(KeyLease::discard);
            taken.clear();
            tryNext(keys.size());
        } else {
            fail(lost.map(keyLease -> new Outcome.Unavailable(
                            keyLease.key(), "it was lost while other names were awaited: " + keyLease.loss(), null))
                    .orElseGet(() -> new Outcome.Unavailable(keys.get(0), LocalLocks.NO_ANSWER, null)));
        }
    }

    private void fail(Outcome outcome) {
        Futures.when(discard(taken), (done, failure) -> result.complete(outcome));
        locks.clock.orElse(result, request.deadline(), outcome);
    }

    private void cancelAwaited() {
        CompletableFuture<?> next = awaited;
        if (next != null) {
            next.cancel(false);
        }
    }

    private static CompletableFuture<Void> discard(List<KeyLease> keyLeases) {
        return Futures.all(
                keyLeases.stream().map(keyLease -> keyLease.release(false)).toList());
    }
}
