package io.github.redislock.faultrun.worker;

import io.github.redislock.Lease;
import io.github.redislock.LockBusyException;
import io.github.redislock.LockUnavailableException;
import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockException;
import io.github.redislock.faultrun.history.Event.Began;
import io.github.redislock.faultrun.history.Event.Ending;
import io.github.redislock.faultrun.history.Event.Waited;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Takes locks on one thread in each of the ways that the API offers, and records every call with its deadline. */
final class Caller {
    private final Journal journal;
    private final RandomGenerator random;

    Caller(Journal journal, RandomGenerator random) {
        this.journal = journal;
        this.random = random;
    }

    /** Does the work under the lock, unless that is busy or unavailable. */
    void hold(Claim claim, Consumer<Holding> work) {
        hold(claim, Duration.ofMillis(random.nextInt(4) == 0 ? 0 : random.nextInt(1500)), work);
    }

    void hold(Claim claim, Duration wait, Consumer<Holding> work) {
        RedisLock lock = claim.lock().waitUpTo(wait);
        Attempt attempt = new Attempt(claim, wait, work);
        switch (random.nextInt(5)) {
            case 0 -> attempt.make("acquire", () -> attempt.workAndClose(lock.acquire()));
            case 1 -> attempt.make("tryAcquire", () -> lock.tryAcquire().ifPresent(attempt::workAndClose));
            case 2 -> attempt.make("run", () -> lock.run(attempt::work));
            case 3 ->
                attempt.make("acquireAsync", () -> join(lock.acquireAsync()).ifPresent(attempt::workAndClose));
            default ->
                attempt.make("cancelled acquireAsync", () -> {
                    CompletableFuture<Lease> future = lock.acquireAsync();
                    soon(() -> future.cancel(true));
                    join(future).ifPresent(attempt::workAndClose);
                });
        }
    }

    /** Holds the lock briefly, with an interrupt that may strike the wait, the work or the release. */
    void holdInterrupted(Claim claim) {
        Duration wait = Duration.ofSeconds(1);
        Attempt attempt = new Attempt(claim, wait, holding -> holding.work(Duration.ofMillis(5)));
        FutureTask<Boolean> task = new FutureTask<>(
                () -> attempt.make(
                        "interrupted run", () -> claim.lock().waitUpTo(wait).run(attempt::work)),
                true);
        soon(() -> task.cancel(true));
        task.run();
        Thread.interrupted();
    }

    private void soon(Runnable action) {
        CompletableFuture.delayedExecutor(random.nextInt(20_000), TimeUnit.MICROSECONDS, Runnable::run)
                .execute(action);
    }

    private static Optional<Lease> join(CompletableFuture<Lease> future) {
        try {
            return Optional.of(future.join());
        } catch (CancellationException e) {
            return Optional.empty();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RedisLockException cause ? cause : e;
        }
    }

    /** One use of a lock. At any time but during the work, one call is under way: the acquire or the release. */
    private final class Attempt {
        private final Claim claim;
        private final Duration wait;
        private final Consumer<Holding> work;
        private Journal.@Nullable Call call;
        private long since;
        private boolean waiting;
        private boolean lost;

        Attempt(Claim claim, Duration wait, Consumer<Holding> work) {
            this.claim = claim;
            this.wait = wait;
            this.work = work;
        }

        void make(String how, Runnable use) {
            call = journal.begin(how + " " + claim.names(), wait.plus(Worker.COMMAND_TIMEOUT));
            since = System.nanoTime();
            waiting = true;
            try {
                use.run();
                endWait(how.equals("tryAcquire") ? Ending.BUSY : Ending.UNCLEAR);
                endCall("ok");
                if (lost) {
                    journal.misbehaved(how + " " + claim.names() + " hid a loss");
                }
            } catch (RedisLockException e) {
                endWait(
                        e instanceof LockBusyException
                                ? Ending.BUSY
                                : e instanceof LockUnavailableException ? Ending.UNAVAILABLE : Ending.UNCLEAR);
                endCall(e instanceof LockBusyException ? e.getClass().getSimpleName() : e.toString());
            } catch (RuntimeException e) {
                endCall(e.toString());
                journal.misbehaved(how + " " + claim.names() + " threw " + e);
            }
        }

        void workAndClose(Lease lease) {
            try (lease) {
                work(lease);
            }
        }

        void work(Lease lease) {
            if (claim.soleCaller()) {
                long remaining = lease.remaining().toNanos();
                journal.add(new Began(
                        System.nanoTime(),
                        journal.worker(),
                        lease.name(),
                        claim.ttl().toNanos(),
                        remaining));
            }
            endWait(Ending.GRANTED);
            endCall("granted");
            Holding holding = new Holding(journal, claim, lease);
            try {
                holding.observe();
                work.accept(holding);
            } finally {
                holding.finish();
                lost = holding.isLost();
                call = journal.begin("close " + claim.names(), Worker.COMMAND_TIMEOUT);
            }
        }

        private void endWait(Ending ending) {
            if (waiting) {
                waiting = false;
                Ending ofEachName = claim.names().size() == 1 ? ending : Ending.UNCLEAR;
                for (String name : claim.names()) {
                    journal.add(new Waited(
                            System.nanoTime(), journal.worker(), name, since, ofEachName, claim.soleCaller()));
                }
            }
        }

        private void endCall(String outcome) {
            if (call != null) {
                call.end(outcome);
            }
        }
    }
}
