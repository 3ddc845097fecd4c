package io.github.redislock.internal.queue;

import static io.github.redislock.internal.queue.Simulation.MILLISECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.internal.lease.KeyLease;
import io.github.redislock.internal.lease.Terms;
import io.github.redislock.internal.queue.SimulatedRedis.SimulatedLink;
import io.github.redislock.internal.store.Mode;
import io.github.redislock.internal.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Limits, traffic and dead waiters. */
class ManyWaitersTest extends OnManualClock {

    @Test
    void callPastALimitFailsAtOnceAndNamesIt() {
        LocalLocks small = instance(redis.link(false), new Limits(2, 3));
        take(holder, "busy", Mode.EXCLUSIVE);
        List<CompletableFuture<Outcome>> waiters = List.of(call(small, "busy"), call(small, "busy"));
        assertThat(reason(call(small, "free"))).contains("overloaded", "limit of 2 waiting calls");

        waiters.forEach(waiter -> waiter.cancel(false));
        clock.pass(20);
        List<KeyLease> held = IntStream.range(0, 3)
                .mapToObj(i -> take(small, "own" + i, Mode.EXCLUSIVE))
                .toList();
        assertThat(reason(call(small, "free"))).contains("limit of 3 held locks");
        clock.pass(60_000);
        assertThat(held).allMatch(KeyLease::isHeld);
        held.get(0).discard();
        clock.pass(20);
        take(small, "free", Mode.EXCLUSIVE);
    }

    @Test
    void waitersOnManyNamesAskTenThousandTimesASecondAndAreAllWoken() {
        LocalLocks waiting = instance(redis.link(false), Limits.DEFAULT);
        List<CompletableFuture<Outcome>> held = callMany(holder, 8000);
        clock.pass(20);
        List<CompletableFuture<Outcome>> waiters = callMany(waiting, 8000);
        clock.pass(1000);
        int before = redis.calls;
        clock.pass(1600);
        assertThat(redis.calls - before).isBetween(8000, 17_000);
        held.forEach(call -> keyLease(call).discard());
        clock.pass(20);
        assertThat(waiters).allMatch(call -> call.getNow(null) instanceof Outcome.Granted);
    }

    @Test
    void renewalsAreBatchedAndAnOutageDoesNotPileThemUp() {
        List<CompletableFuture<Outcome>> held = callMany(holder, 2000);
        clock.pass(20);
        int before = redis.calls;
        redis.pausedUntil = clock.now() + 25_000 * MILLISECOND;
        clock.pass(40_000);
        assertThat(held).allMatch(call -> keyLease(call).isHeld());
        assertThat(redis.calls - before).as("commands for 2,000 locks").isLessThan(300);
    }

    @Test
    void afterAnOutageANewCallDoesNotQueueBehindTheRetries() {
        SimulatedLink link = redis.link(false);
        LocalLocks waiting = instance(link, Limits.DEFAULT);
        link.dead = true;
        List<CompletableFuture<Outcome>> backlog = callMany(waiting, 2000);
        clock.pass(3000);
        int before = redis.calls;
        clock.pass(1000);
        assertThat(redis.calls - before).as("retries in a second of the outage").isLessThan(50);
        link.dead = false;
        take(waiting, "new", Mode.EXCLUSIVE);
        clock.pass(3000);
        assertThat(backlog).allMatch(call -> call.getNow(null) instanceof Outcome.Granted);
    }

    @Test
    void waitsThatEndTogetherAreFailedInShortSteps() {
        take(holder, "busy", Mode.EXCLUSIVE);
        redis.pausedUntil = 1000 * MILLISECOND;
        LocalLocks waiting = instance(redis.link(false), Limits.DEFAULT);
        List<CompletableFuture<Outcome>> tries = IntStream.range(0, 3000)
                .mapToObj(i -> call(waiting, "busy", Mode.EXCLUSIVE, 0))
                .toList();
        while (waiting.waiting() > 0) {
            long before = waiting.waiting();
            clock.runNext(() -> {});
            assertThat(before - waiting.waiting()).isLessThanOrEqualTo(256);
        }
        assertThat(clock.now()).isLessThan(1100 * MILLISECOND);
        assertThat(tries).allMatch(call -> call.getNow(null) instanceof Outcome.Busy);
    }

    /** With 100,000 other names to wait for, an instance asks for places that last 30 s. */
    @ParameterizedTest
    @ValueSource(ints = {0, 100_000})
    void deadWaitersDelayTheRestByTwoSecondsInAll(int otherNames) {
        KeyLease held = take(holder, "n", Mode.EXCLUSIVE);
        List<SimulatedLink> doomed = new ArrayList<>();
        List<CompletableFuture<Outcome>> live = new ArrayList<>();
        for (int i = 0; i < 10; i++) {
            SimulatedLink link = redis.link(false);
            LocalLocks waiting = instance(link, Limits.DEFAULT);
            waiting.throttle.retrying.add(otherNames);
            CompletableFuture<Outcome> call = call(waiting, "n");
            clock.pass(60);
            if (i % 2 == 0) {
                doomed.add(link);
            } else {
                live.add(call.whenComplete((outcome, failure) -> keyLease(call).discard()));
            }
        }
        doomed.forEach(link -> link.dead = true);
        held.discard();
        clock.pass(2000);
        assertThat(live).allMatch(call -> call.getNow(null) instanceof Outcome.Granted);
    }

    @Test
    void deadWriterWithALongPlaceSoonStopsBlockingReaders() {
        take(holder, "n", Mode.READ);
        SimulatedLink link = redis.link(false);
        LocalLocks writer = instance(link, Limits.DEFAULT);
        writer.throttle.retrying.add(100_000);
        assertThat(call(writer, "n")).isNotDone();
        clock.pass(20);
        CompletableFuture<Outcome> reader = call(instance(redis.link(false), Limits.DEFAULT), "n", Mode.READ, 60_000);
        clock.pass(5000);
        assertThat(reader).as("a reader behind a live writer").isNotDone();
        link.dead = true;
        clock.pass(2000);
        assertThat(keyLease(reader).isHeld()).isTrue();
    }

    @Test
    void waiterThatIsNextGetsItsFullTtlAndTokenWithNoRequestOfItsOwn() {
        KeyLease held = take(holder, "n", Mode.EXCLUSIVE);
        CompletableFuture<Outcome> first = call(instance(redis.link(false), Limits.DEFAULT), "n");
        clock.pass(10);
        Terms fenced = new Terms(Mode.EXCLUSIVE, 30_000 * MILLISECOND, true, 0, Clock.FOREVER, 400 * MILLISECOND, true);
        CompletableFuture<Outcome> second = call(instance(redis.link(false), Limits.DEFAULT), "n", fenced, 60_000);
        clock.pass(200);
        held.discard();
        clock.pass(20);
        int before = redis.calls;
        keyLease(first).discard();
        clock.pass(5);
        assertThat(redis.calls - before).as("the release").isOne();
        assertThat(keyLease(second).fence()).isPositive();
        assertThat(keyLease(second).deadline() - clock.now()).isGreaterThan(29_680 * MILLISECOND);
    }
}
