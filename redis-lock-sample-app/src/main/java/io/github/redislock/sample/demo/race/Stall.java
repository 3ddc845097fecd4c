package io.github.redislock.sample.demo.race;

import io.github.redislock.Lease;
import io.github.redislock.LockLostException;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.sample.images.ImageRepository;
import io.github.redislock.sample.images.StaleTokenException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.stereotype.Component;

/** An editor on instance A hangs past its limit, one on B takes over, and the first wakes and writes regardless. */
@Component
class Stall {
    private static final Duration LIMIT = Duration.ofMillis(600);
    private static final Duration OVERSLEEP = Duration.ofMillis(300);
    private static final Caller STALLED = new Caller(Caller.Instance.A, 1);
    private static final Caller SUCCESSOR = new Caller(Caller.Instance.B, 1);

    private final RedisLockOperations locks;
    private final ImageRepository images;
    private final Instances instances;

    Stall(RedisLockOperations locks, ImageRepository images, Instances instances) {
        this.locks = locks;
        this.images = images;
        this.instances = instances;
    }

    Report run(String sku) {
        List<Event> events = new CopyOnWriteArrayList<>();
        long askedAt = Span.now();
        Lease lease = locks.lock("item:" + sku).fenced().holdAtMost(LIMIT).acquire();
        long beganAt = Span.now();
        CompletableFuture<Long> lastHeld =
                CompletableFuture.supplyAsync(() -> watch(lease, beganAt), new SimpleAsyncTaskExecutor("stall-"));
        CompletableFuture<Long> told = new CompletableFuture<>();
        Span successor;
        try {
            lease.onLost(() -> told.complete(Span.now()));
            long token = lease.fencingToken();
            events.add(new Event(beganAt, "A1 takes the lock with fencing token " + token + ", and hangs."));

            successor = instances.send(new Instances.Call("images", sku, SUCCESSOR, true));
            events.add(new Event(successor.beganAt(), "B1 gets the lock and saves its images under a higher token."));
            Stopwatch.pause(OVERSLEEP);
            events.add(writeLate(sku, token));
        } finally {
            events.add(close(lease));
        }
        Span stalled = Span.here(STALLED, askedAt, beganAt, Span.now(), 0);

        long lostAt = lastHeld.join();
        events.add(new Event(lostAt, "A1 reaches its limit of " + LIMIT.toMillis() + " ms: isHeld() turns false."));
        events.add(new Event(told.orTimeout(10, TimeUnit.SECONDS).join(), "A1's onLost callback fires."));
        events.sort(Comparator.comparingLong(Event::at));
        List<String> files = images.find(sku);
        Outcome outcome = new Outcome(
                "With a fencing token",
                String.join(", ", ImageStory.filesOf(SUCCESSOR)),
                new Story.Stored(String.join(", ", files), List.of()),
                List.of(stalled, successor));
        return new Report(outcome, lostAt, events);
    }

    /** The last moment at which the lease said it was held. Its callback comes a little later, on another thread. */
    private static long watch(Lease lease, long since) {
        long lastHeld = since;
        for (long now = Span.now(); lease.isHeld(); now = Span.now()) {
            lastHeld = now;
            Stopwatch.pause(Duration.ofMillis(1));
        }
        return lastHeld;
    }

    private Event writeLate(String sku, long token) {
        long at = Span.now();
        try {
            images.replace(sku, ImageStory.filesOf(STALLED), token);
            return new Event(at, "A1 wakes and writes. The database accepts it.");
        } catch (StaleTokenException e) {
            return new Event(at, "A1 wakes and writes. The database refuses: " + e.getMessage() + ".");
        }
    }

    private static Event close(Lease lease) {
        try {
            lease.close();
            return new Event(Span.now(), "A1 releases the lock.");
        } catch (LockLostException e) {
            return new Event(Span.now(), "A1 closes its lease and gets a LockLostException.");
        }
    }

    record Event(long at, String text) {}

    record Report(Outcome outcome, long lostAt, List<Event> events) {}
}
