package io.github.redislock.guarantees;

import static io.github.redislock.contract.Waits.PATIENCE;
import static io.github.redislock.contract.Waits.eventually;
import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.since;
import static io.github.redislock.contract.Waits.until;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.Candidacy;
import io.github.redislock.Lease;
import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.contract.Candidate;
import io.github.redislock.contract.Scenario;
import io.github.redislock.contract.Task;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;

/** Instances take turns, whoever dies in the queue and whichever message is lost. */
class FairnessTest extends OwnServer {

    @Scenario
    void instancesAreServedInOrderOfArrivalHoweverLongTheyWait() throws Exception {
        RedisLockTemplate holder = direct();
        List<RedisLockTemplate> instances =
                Stream.generate(this::direct).limit(4).toList();
        List<Integer> served = new CopyOnWriteArrayList<>();
        Lease held = holder.acquire(NAME);
        for (RedisLockTemplate instance : instances) {
            int place = instances.indexOf(instance);
            // The earlier an instance came, the more rarely it asks.
            Future<Boolean> unused = instance.lock(NAME)
                    .waitUpTo(PATIENCE)
                    .retryInterval(ofMillis(10_000 >> (3 * place)))
                    .executeAsync(lease -> completedFuture(served.add(place)));
            awaitQueued(holder, place + 1);
        }
        Thread.sleep(2500);
        held.close();
        eventually(() -> assertThat(served).containsExactly(0, 1, 2, 3));
    }

    @Scenario
    void lockAllQueuesForALaterNameByWhenItsCallBegan() throws Exception {
        RedisLockTemplate holder = direct();
        RedisLockTemplate several = direct();
        RedisLockTemplate single = direct();
        List<String> served = new CopyOnWriteArrayList<>();
        Lease first = holder.acquire("a");
        Lease second = holder.acquire(NAME);
        Future<Boolean> earlier =
                several.lockAll(List.of("a", NAME)).executeAsync(lease -> completedFuture(served.add("earlier")));
        until("it waits for a", () -> holder.holder("a").orElseThrow().waiting() == 1);
        // Its age is reckoned at the sender, so the time that the request travels counts against it.
        Thread.sleep(1000);
        Future<Boolean> later = single.lock(NAME).executeAsync(lease -> completedFuture(served.add("later")));
        awaitQueued(holder, 1);
        first.close();
        awaitQueued(holder, 2);
        second.close();
        result(earlier);
        result(later);
        assertThat(served).containsExactly("earlier", "later");
    }

    @Scenario
    void busyInstanceDoesNotStarveAnother() throws Exception {
        RedisLockTemplate busy = direct();
        RedisLockTemplate other = direct();
        AtomicInteger cycles = new AtomicInteger();
        AtomicBoolean served = new AtomicBoolean();
        Task.race(5, 1, thread -> {
            if (thread > 0) {
                while (!served.get()) {
                    busy.run(NAME, lease -> Thread.sleep(cycles.incrementAndGet() % 3));
                }
                return;
            }
            try {
                until("the lock is in demand", () -> cycles.get() > 20);
                other.run(NAME, Lease::ensureHeld);
            } finally {
                served.set(true);
            }
        });
    }

    @Scenario
    void writerGetsPastReadersThatAlwaysOverlap() throws Exception {
        RedisLockTemplate readers = direct();
        RedisLockTemplate other = direct();
        for (RedisLockTemplate writer : List.of(other, readers)) {
            Lease reading = readers.readLock(NAME).acquire();
            Future<Lease> writing = writer.lock(NAME).acquireAsync();
            // Each reader leaves only once the next is in, until one is refused.
            Optional<Lease> next = readers.readLock(NAME).tryAcquire();
            while (next.isPresent()) {
                reading.close();
                reading = next.get();
                next = readers.readLock(NAME).tryAcquire();
            }
            reading.close();
            result(writing).close();
        }
    }

    @Scenario
    void twentyDeadWaitersDelayTheNextByTwoSecondsInAll() throws Exception {
        RedisLockTemplate holder = direct();
        RedisLockTemplate live = direct();
        Lease held = holder.acquire(NAME);
        for (int i = 0; i < 20; i++) {
            Future<Lease> unused = overLink().lock(NAME).waitUpTo(ofMinutes(1)).acquireAsync();
        }
        awaitQueued(holder, 20);
        Future<Lease> waiter = live.lock(NAME).waitUpTo(ofMinutes(1)).acquireAsync();
        awaitQueued(holder, 21);
        link.freeze();
        long start = System.nanoTime();
        held.close();
        result(waiter).close();
        assertThat(since(start)).isLessThan(ofSeconds(2).plus(SLACK));
        awaitNoKeys();
        link.resume();
    }

    @Scenario
    void deadWaitingWriterSoonStopsBlockingReadersAndItsQueueExpires() {
        RedisLockTemplate readers = direct();
        try (Lease reading = readers.readLock(NAME).acquire()) {
            long keysOfAReader = keyCount();
            Future<Lease> unused = overLink().lock(NAME).acquireAsync();
            awaitQueued(readers, 1);
            link.freeze();
            until("the queue has expired", () -> keyCount() == keysOfAReader);
            assertThat(readers.readLock(NAME).tryRun(lease -> {})).isTrue();
        }
    }

    @Scenario
    void releaseWakesTheWaiterBeforeItsNextAttemptAlsoAfterResubscribing() throws Exception {
        RedisLockTemplate holder = direct();
        RedisLockTemplate waiter = direct();
        assertWokenByAMessage(holder, waiter);
        assertThat((Long) redis.command("CLIENT", "KILL", "TYPE", "pubsub")).isPositive();
        assertWokenByAMessage(holder, waiter);
    }

    @Scenario
    void waiterWhoseMessageIsLostFindsItsGrant() throws Exception {
        RedisLockTemplate holder = direct();
        Lease held = holder.acquire(NAME);
        Future<Lease> waiter = cold(redis.port(), settings())
                .lock(NAME)
                .retryInterval(ofMinutes(1))
                .acquireAsync();
        awaitQueued(holder, 1);
        redis.command("CLIENT", "KILL", "TYPE", "pubsub");
        held.close();
        try (Lease lease = result(waiter)) {
            eventually(() -> assertThat(pttl(KEY)).isGreaterThan(20_000));
        }
    }

    /** A waiter asks every 500 ms at least. One hand-off in much less, just after it asked, was by message. */
    private void assertWokenByAMessage(RedisLockTemplate holder, RedisLockTemplate waiter) {
        eventually(() -> {
            Lease held = holder.acquire(NAME);
            long start = System.nanoTime();
            Future<Lease> waiting =
                    waiter.lock(NAME).retryInterval(ofMinutes(1)).acquireAsync();
            awaitQueued(holder, 1);
            held.close();
            result(waiting).close();
            assertThat(since(start)).isLessThan(ofMillis(200));
        });
    }

    @Scenario
    void lockAllKeepsItsPositionAmongTheWaitersOfItsOwnInstance() throws Exception {
        RedisLockTemplate locks = direct();
        List<String> served = new CopyOnWriteArrayList<>();
        Lease first = locks.acquire("a");
        Lease second = locks.acquire(NAME);
        Future<Boolean> earlier =
                locks.lockAll(List.of("a", NAME)).executeAsync(lease -> completedFuture(served.add("earlier")));
        Future<Boolean> later = locks.lock(NAME).executeAsync(lease -> completedFuture(served.add("later")));
        first.close();
        awaitQueued(locks, 2);
        second.close();
        result(earlier);
        result(later);
        assertThat(served).containsExactly("earlier", "later");
    }

    @Scenario
    void writerBehindItsOwnInstancesReaderStopsReadersElsewhere() throws Exception {
        RedisLockTemplate locks = direct();
        RedisLockTemplate other = direct();
        for (Function<RedisLockTemplate, RedisLock> shared :
                List.<Function<RedisLockTemplate, RedisLock>>of(it -> it.readLock(NAME), it -> it.semaphore(NAME, 2))) {
            Lease reading = shared.apply(locks).acquire();
            Future<Lease> writer = locks.lock(NAME).acquireAsync();
            awaitQueued(other, 1);
            assertThat(shared.apply(other).tryAcquire()).isEmpty();
            reading.close();
            result(writer).close();
        }
    }

    @Scenario
    void revokedLeaderGoesBehindTheCandidateThatWasWaiting() {
        List<String> history = new CopyOnWriteArrayList<>();
        RedisLockTemplate eager = direct(settings().retryInterval(ofMillis(1)).ttl(ofSeconds(3)));
        RedisLockTemplate other = direct();
        try (Candidacy first = eager.lock(NAME).elect(new Candidate("a", history))) {
            until("a leads", first::isLeader);
            try (Candidacy second = other.lock(NAME).elect(new Candidate("b", history))) {
                awaitQueued(eager, 1);
                assertThat(other.revoke(NAME, value())).isTrue();
                eventually(() -> assertThat(history).containsExactly("a elected", "a deposed", "b elected"));
            }
        }
    }

    @Scenario
    void lockIsNotKeptForAWaiterThatCannotBeWoken() throws Exception {
        RedisLockTemplate holder = direct();
        RedisLockTemplate sleeper = direct();
        redis.command("ACL", "SETUSER", "default", "-publish");
        Lease held = holder.acquire(NAME);
        Future<Lease> waiter = sleeper.lock(NAME).acquireAsync();
        awaitQueued(holder, 1);
        held.close();
        // The waiter may have asked again by now, but then it has the lock for its full ttl.
        assertThat(pttl(KEY)).matches(left -> left == -2 || left > 20_000, "free, or taken by the waiter itself");
        result(waiter).close();
        awaitNoKeys();
    }

    @Scenario
    void leasesOfATurnGetRisingTokensWithFewTripsToRedis() throws Exception {
        RedisLockTemplate locks = direct(settings().maxTurn(ofMinutes(1)));
        RedisLock lock = locks.lock(NAME).fenced().waitUpTo(PATIENCE);
        List<Long> tokens = new CopyOnWriteArrayList<>();
        Lease first = lock.acquire();
        List<CompletableFuture<Boolean>> turn = Stream.generate(
                        () -> lock.executeAsync(lease -> completedFuture(tokens.add(lease.fencingToken()))))
                .limit(100)
                .toList();
        long before = scriptCalls();
        first.close();
        result(CompletableFuture.allOf(turn.toArray(CompletableFuture<?>[]::new)));
        assertThat(scriptCalls() - before).isLessThan(15);
        tokens.add(direct().execute(NAME, Lease::fencingToken));
        assertThat(tokens).isSorted().doesNotHaveDuplicates();
    }
}
