package io.github.redislock.internal.queue;

import io.github.redislock.RedisLockSettings;
import io.github.redislock.internal.lease.Terms;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.Mode;
import io.github.redislock.internal.store.RedisStore;
import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/** Three instances make seeded calls on a manual clock, and a {@link Referee} looks at every event. */
final class Simulation {
    static final long MILLISECOND = 1_000_000;

    private static final long COMMAND_TIMEOUT = 2000 * MILLISECOND;
    private static final int CALLS = 300;
    static final List<LockKey> KEYS = List.of(new LockKey("", "a"), new LockKey("", "b"), new LockKey("", "c"));
    private static final Mode PERMITS = new Mode(3);

    /** What goes wrong. */
    enum Trouble {
        NONE,
        /** Redis stops now and then, for less than half of every ttl. */
        SHORT_PAUSES,
        STALLED_REPLICATION,
        PUBLISH_REFUSED,
        /** The first instance runs the scripts of the first release. */
        ROLLING_DEPLOY,
        LOSSY_LINKS
    }

    final List<LocalLocks> instances = new ArrayList<>();
    final List<Outcome> outcomes = new ArrayList<>();
    final SimulatedRedis redis;
    final Referee referee;
    int unfinished;

    private final ManualClock clock = new ManualClock();
    private final Random random;
    private final Trouble trouble;

    Simulation(int seed, Trouble trouble) {
        this.trouble = trouble;
        random = new Random(seed);
        redis = new SimulatedRedis(clock, random);
        referee = new Referee(clock, redis, instances, trouble);
        redis.faultRate = trouble != Trouble.LOSSY_LINKS ? 0 : seed % 2 == 0 ? 0.02 : 0.15;
        redis.replicationStalled = trouble == Trouble.STALLED_REPLICATION;
        redis.publishRefused = trouble == Trouble.PUBLISH_REFUSED;
        for (int i = 0; i < 3; i++) {
            boolean replicated = seed % 3 == 0 || redis.replicationStalled;
            SimulatedRedis.SimulatedLink link = redis.link(replicated);
            link.released = trouble == Trouble.ROLLING_DEPLOY && i == 0;
            instances.add(new LocalLocks(new RedisStore(link, ""), clock, RedisLockSettings.defaults()));
        }
    }

    /** Runs until all activity has ended, or should have. */
    Simulation run() {
        long span = random.nextLong(500, 20_000) * MILLISECOND;
        for (int i = 0; i < CALLS; i++) {
            clock.at(random.nextLong(span), () -> call(instances.get(random.nextInt(instances.size()))));
        }
        for (long at = 0; trouble == Trouble.SHORT_PAUSES && at < span; at += 3000 * MILLISECOND) {
            clock.at(
                    at + random.nextLong(500 * MILLISECOND),
                    () -> redis.pausedUntil = clock.now() + 1400 * MILLISECOND);
        }
        while (clock.now() < 120_000 * MILLISECOND && clock.runNext(referee::look)) {
            referee.look();
        }
        referee.finish();
        // Tokens and the places of lost requests end by themselves.
        clock.pass(5);
        return this;
    }

    private void call(LocalLocks locks) {
        boolean released = trouble == Trouble.ROLLING_DEPLOY && instances.indexOf(locks) == 0;
        Mode mode = pick(
                Mode.EXCLUSIVE,
                Mode.EXCLUSIVE,
                Mode.EXCLUSIVE,
                Mode.READ,
                Mode.READ,
                PERMITS,
                PERMITS.withWeight(released ? 1 : 2));
        boolean several = mode.isExclusive() && random.nextInt(5) == 0;
        List<LockKey> keys = several
                ? KEYS.subList(random.nextInt(2), 3)
                : List.of(mode.isSemaphore() ? KEYS.get(2) : KEYS.get(random.nextInt(3)));
        Terms terms = new Terms(
                mode,
                pick(trouble == Trouble.SHORT_PAUSES ? 30_000L : 300L, 3000L, 3000L) * MILLISECOND,
                random.nextInt(8) != 0,
                0,
                random.nextInt(8) == 0 ? 200 * MILLISECOND : Clock.FOREVER,
                100 * MILLISECOND,
                mode.isExclusive() && !released && random.nextInt(3) == 0);
        long now = clock.now();
        long waitEnd = now + pick(0L, 30L, 500L, 10_000L) * MILLISECOND;
        // A thread that never runs tells this call's requests from all others.
        Request request =
                new Request(terms, new Thread(() -> {}), now, waitEnd, waitEnd + COMMAND_TIMEOUT, random.nextBoolean());
        Referee.Call call = referee.began(locks, keys, request);
        unfinished++;
        CompletableFuture<Outcome> pending =
                several ? locks.acquireAll(keys, request, false) : locks.acquire(keys.get(0), request, false);
        if (random.nextInt(8) == 0) {
            clock.at(now + random.nextLong(pick(3L, 300L) * MILLISECOND), () -> pending.cancel(false));
        }
        Futures.when(pending, (outcome, cancellation) -> {
            unfinished--;
            outcomes.add(outcome);
            referee.ended(call, outcome);
            if (outcome instanceof Outcome.Granted granted) {
                long longest = trouble == Trouble.SHORT_PAUSES ? 2500L : 600L;
                long work = random.nextLong(pick(1L, 1L, 20L, 20L, longest) * MILLISECOND);
                clock.at(clock.now() + work, () -> granted.keyLeases().forEach(referee::close));
            }
        });
    }

    @SafeVarargs
    private <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
