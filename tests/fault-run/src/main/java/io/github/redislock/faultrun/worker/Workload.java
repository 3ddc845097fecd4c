package io.github.redislock.faultrun.worker;

import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.faultrun.history.Event.FencedOff;
import io.github.redislock.faultrun.history.Event.Mode;
import io.github.redislock.faultrun.history.Event.Wrote;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** The steps that one thread of a worker can repeat. */
final class Workload {

    /** One for each thread. A step that appears twice also competes inside its JVM. */
    static final List<Consumer<Workload>> THREADS = List.of(
            Workload::ownName,
            Workload::credit,
            Workload::credit,
            Workload::transfer,
            Workload::readOrWrite,
            Workload::readOrWrite,
            Workload::readAtLength,
            Workload::usePool,
            Workload::usePool,
            Workload::runLongJob,
            Workload::overstay,
            Workload::runTick,
            Workload::takeTurns,
            Workload::outlastFaults,
            Workload::takeNewName,
            Workload::lead);

    private static final int PERMITS = 2;
    private static final Duration TICK = Duration.ofMillis(500);

    private final RedisLockOperations locks;
    private final FencedStore store;
    private final Journal journal;
    private final Random random;
    private final Executor background;
    private final Caller caller;
    private int turn;

    Workload(RedisLockOperations locks, FencedStore store, Journal journal, Random random, Executor background) {
        this.locks = locks;
        this.store = store;
        this.journal = journal;
        this.random = random;
        this.background = background;
        this.caller = new Caller(journal, random);
    }

    /** The rest between steps, which keeps a worker light. */
    Duration pause() {
        return millis(20, 160);
    }

    private void ownName() {
        List<String> names = Names.own(journal.worker());
        String name = names.get(turn++ % names.size());
        caller.hold(new Claim(locks.lock(name), name, Mode.EXCLUSIVE), holding -> holding.work(millis(0, 5)));
    }

    private void credit() {
        String name = Names.ACCOUNTS.get(random.nextInt(Names.ACCOUNTS.size()));
        Claim claim = new Claim(maybeFenced(locks.lock(name)), name, Mode.EXCLUSIVE);
        if (random.nextInt(6) == 0) {
            caller.holdInterrupted(claim);
        } else {
            caller.hold(claim, holding -> increment(holding, name, millis(0, 30)));
        }
    }

    private void transfer() {
        List<String> shuffled = new ArrayList<>(Names.ACCOUNTS);
        Collections.shuffle(shuffled, random);
        List<String> names = shuffled.subList(0, random.nextInt(2, 4));
        caller.hold(
                new Claim(maybeFenced(locks.lockAll(names)), names, Mode.EXCLUSIVE, 1, true),
                holding -> names.forEach(name -> increment(holding, name, millis(0, 10))));
    }

    private void readOrWrite() {
        String name = Names.DOCUMENT;
        if (random.nextInt(4) == 0) {
            caller.hold(
                    new Claim(maybeFenced(locks.lock(name)), name, Mode.EXCLUSIVE),
                    holding -> increment(holding, name, millis(0, 40)));
        } else {
            caller.hold(new Claim(locks.readLock(name), name, Mode.READ), holding -> holding.work(mostlyShort()));
        }
    }

    /** A shared hold that lives on renewals. */
    private void readAtLength() {
        String name = Names.ARCHIVE;
        caller.hold(new Claim(locks.readLock(name), name, Mode.READ), holding -> holding.work(pastTtl()));
    }

    private void usePool() {
        caller.hold(
                new Claim(locks.semaphore(Names.POOL, PERMITS), List.of(Names.POOL), Mode.PERMIT, PERMITS, true),
                holding -> holding.work(mostlyShort()));
    }

    /** Lives on renewals, and is the likeliest to be caught holding by a fault. */
    private void runLongJob() {
        String name = Names.LONG_JOB;
        caller.hold(
                new Claim(maybeFenced(locks.lock(name)), name, Mode.EXCLUSIVE),
                holding -> increment(holding, name, pastTtl()));
    }

    /** Works past the end of a lease that is not renewed, so that expiries and late releases happen all the time. */
    private void overstay() {
        String name = Names.FIXED_TERM;
        RedisLock lock = locks.lock(name).autoRenew(false).ttl(Duration.ofMillis(500));
        caller.hold(
                new Claim(maybeFenced(lock), List.of(name), Mode.EXCLUSIVE, 1, false),
                holding -> increment(holding, name, millis(400, 800)));
    }

    /**
     * A job for each half second, which everyone keeps trying to start. Its lease outlasts a failover, as no other here
     * does, so a lock that the new primary never got is taken a second time.
     */
    private void runTick() {
        Duration time = Worker.LONGEST_TTL.minusSeconds(1);
        String name = "tick:" + (System.nanoTime() - random.nextLong(time.toNanos())) / TICK.toNanos();
        RedisLock lock = locks.lock(name).autoRenew(false).ttl(Worker.LONGEST_TTL);
        Claim claim = new Claim(lock, List.of(name), Mode.EXCLUSIVE, 1, false);
        background.execute(() -> caller.hold(claim, Duration.ZERO, holding -> holding.work(time)));
    }

    /** Always waits behind the other workers, which shows the order of service and the ttl after a hand-off. */
    private void takeTurns() {
        String name = Names.RELAY;
        caller.hold(
                Claim.lasting(locks.lock(name), name),
                Duration.ofSeconds(4),
                holding -> holding.work(millis(150, 250)));
    }

    /** Renews through the faults, none of which lasts long enough to cost it the lock. */
    private void outlastFaults() {
        String name = "lasting:" + journal.worker();
        caller.hold(Claim.lasting(locks.lock(name), name), holding -> holding.work(millis(3000, 7000)));
    }

    /** Nobody has ever held this name, so it cannot be busy. */
    private void takeNewName() {
        String name = "new:" + journal.worker() + ":" + turn++;
        caller.hold(new Claim(locks.lock(name), name, Mode.EXCLUSIVE), holding -> {});
    }

    private void lead() {
        new Candidate(journal, new Claim(locks.lock(Names.LEADER), Names.LEADER, Mode.LEADER)).stand(pastTtl());
    }

    /** Reads, works and writes without asking whether the lease is still held: the store's fence must do the rest. */
    private void increment(Holding holding, String name, Duration time) {
        long token = holding.token(name);
        OptionalLong value = store.read(name, token);
        holding.work(time);
        if (value.isPresent() && store.write(name, token, value.getAsLong() + 1)) {
            journal.add(new Wrote(System.nanoTime(), journal.worker(), name, value.getAsLong() + 1, token));
        } else {
            journal.add(new FencedOff(System.nanoTime(), journal.worker(), name, token));
        }
    }

    private RedisLock maybeFenced(RedisLock lock) {
        return random.nextBoolean() ? lock.fenced() : lock;
    }

    private Duration mostlyShort() {
        return random.nextInt(40) == 0 ? pastTtl() : millis(10, 80);
    }

    private Duration pastTtl() {
        return Worker.TTL.plus(millis(100, 800));
    }

    private Duration millis(int from, int to) {
        return Duration.ofMillis(random.nextInt(from, to));
    }
}
