package io.github.redislock.faultrun.worker;

import io.github.redislock.Lease;
import io.github.redislock.faultrun.history.Event.Held;
import io.github.redislock.faultrun.history.Event.Lost;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Watches one lease, and records for how long it is believed held and whether its loss is announced. */
final class Holding {
    static final long POLL = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long RECORD_EVERY = TimeUnit.MILLISECONDS.toNanos(200);

    private final Journal journal;
    private final Claim claim;
    private final Lease lease;
    private final long id;
    private final long since = System.nanoTime();
    private final Map<String, Long> tokens = new HashMap<>();
    private final CompletableFuture<Boolean> announced = new CompletableFuture<>();
    private long believed = since;
    private long recorded = since;
    private boolean lost;
    private boolean finished;

    Holding(Journal journal, Claim claim, Lease lease) {
        this.journal = journal;
        this.claim = claim;
        this.lease = lease;
        this.id = journal.nextId();
        lease.onLost(() -> {
            if (!announced.complete(true)) {
                journal.misbehaved("onLost ran twice for " + claim.names());
            }
        });
    }

    synchronized long token(String name) {
        return tokens.computeIfAbsent(
                name,
                key -> journal.timed("fencingToken " + key, Worker.COMMAND_TIMEOUT, () -> lease.fencingToken(key)));
    }

    /** Goes on for the whole time even after a loss, as work that does not check would. An interrupt ends it. */
    void work(Duration time) {
        long end = System.nanoTime() + time.toNanos();
        long poll = Math.max(POLL, time.toNanos() / 100);
        while (System.nanoTime() < end && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(Math.min(poll, end - System.nanoTime()));
            observe();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The checker reports a call that never ends.
    synchronized void observe() {
        if (finished) {
            return;
        }
        // The clock is read first, so that a pause between the two cannot lengthen the belief.
        long now = System.nanoTime();
        if (lease.isHeld()) {
            if (lost) {
                journal.misbehaved("a lost lease of " + claim.names() + " is held again");
            }
            believed = now;
            if (now - recorded > RECORD_EVERY) {
                record();
            }
        } else if (!lost) {
            lost = true;
            if (claim.renews()) {
                journal.add(new Lost(
                        System.nanoTime(),
                        journal.worker(),
                        id,
                        lease.name(),
                        claim.ttl().toNanos()));
            }
            Journal.Call call = journal.begin("onLost " + claim.names(), Duration.ZERO);
            announced.thenRun(() -> call.end("ok"));
        }
    }

    /** Ends the watch, before the lease is closed. */
    synchronized void finish() {
        observe();
        finished = true;
        if (believed > since) {
            record();
        }
    }

    synchronized boolean isLost() {
        return lost;
    }

    private void record() {
        recorded = believed;
        for (String name : claim.names()) {
            long token = tokens.getOrDefault(name, 0L);
            journal.add(new Held(believed, journal.worker(), id, name, claim.mode(), claim.permits(), since, token));
        }
    }
}
