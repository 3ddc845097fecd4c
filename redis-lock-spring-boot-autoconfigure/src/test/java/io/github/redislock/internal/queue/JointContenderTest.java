package io.github.redislock.internal.queue;

import static io.github.redislock.internal.queue.Simulation.MILLISECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.internal.lease.KeyLease;
import io.github.redislock.internal.queue.SimulatedRedis.SimulatedLink;
import io.github.redislock.internal.store.Mode;
import io.github.redislock.internal.time.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A {@code lockAll} whose names one script can reach. A message takes up to 2 ms. */
class JointContenderTest extends OnManualClock {

    private final SimulatedLink link = redis.link(false);
    private final LocalLocks here = instance(link, Limits.DEFAULT);
    private final LocalLocks other = instance(redis.link(false), Limits.DEFAULT);

    @Test
    void takesFreeNamesInOneCall() {
        CompletableFuture<Outcome> all = callAll(here, "a", "b", "c");
        clock.pass(5);

        assertThat(redis.calls).isOne();
        assertThat(redis.server.keyCount()).isEqualTo(3);
        release(all);
        assertNothingIsLeft();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void holdsNothingWhileItWaitsAndIsWokenByTheRelease(boolean byTheFirstRelease) {
        SimulatedLink releasing = redis.link(false);
        releasing.released = byTheFirstRelease;
        KeyLease busy = take(instance(releasing, Limits.DEFAULT), "b", Mode.EXCLUSIVE);
        CompletableFuture<Outcome> all = callAll(here, "a", "b");
        clock.pass(10);
        assertThat(redis.server.exists("a")).isFalse();

        busy.discard();
        clock.pass(15);

        assertThat(keyLease(all).deadline() - clock.now()).isGreaterThan(29_000 * MILLISECOND);
        release(all);
        assertNothingIsLeft();
    }

    @Test
    void passesOnANameThatItCannotUseYet() {
        KeyLease second = take(holder, "b", Mode.EXCLUSIVE);
        KeyLease first = take(holder, "a", Mode.EXCLUSIVE);
        CompletableFuture<Outcome> all = callAll(here, "a", "b");
        clock.pass(10);
        CompletableFuture<Outcome> later = call(other, "a");
        clock.pass(10);

        first.discard();
        clock.pass(20);
        release(later);
        second.discard();
        clock.pass(20);

        release(all);
        assertNothingIsLeft();
    }

    @Test
    void isServedThoughItsNamesAreNeverFreeTogether() {
        for (LocalLocks rival : List.of(holder, other)) {
            keepBusy(rival, "a");
            keepBusy(rival, "b");
        }
        clock.pass(50);

        CompletableFuture<Outcome> all = callAll(here, "a", "b");
        clock.pass(200);

        release(all);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void keepsItsPositionAmongCallsForOneName(boolean inItsOwnInstance) {
        LocalLocks rival = inItsOwnInstance ? here : other;
        CompletableFuture<Outcome> first = call(inItsOwnInstance ? here : holder, "b");
        clock.pass(10);
        CompletableFuture<Outcome> earlier = call(rival, "b");
        clock.pass(10);
        CompletableFuture<Outcome> all = callAll(here, "a", "b");
        clock.pass(10);
        CompletableFuture<Outcome> later =
                call(inItsOwnInstance ? here : instance(redis.link(false), Limits.DEFAULT), "b");
        clock.pass(10);

        for (CompletableFuture<Outcome> next : List.of(first, earlier, all, later)) {
            release(next);
            clock.pass(15);
        }
        assertNothingIsLeft();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 12})
    void callsThatWaitForOneNameAreServedInOrder(int instances) {
        List<LocalLocks> fleet = Stream.generate(() -> instance(redis.link(false), Limits.DEFAULT))
                .limit(instances)
                .toList();
        for (int round = 0; round < 20; round++) {
            KeyLease busy = take(holder, "b", Mode.EXCLUSIVE);
            List<Integer> served = new ArrayList<>();
            for (int i = 0; i < 5; i++) {
                int number = i;
                CompletableFuture<Outcome> call = callAll(fleet.get(i % instances), "a" + i, "b");
                Futures.when(call, (outcome, failure) -> {
                    served.add(number);
                    release(call);
                });
                clock.pass(5);
            }
            busy.discard();
            clock.pass(100);
            assertThat(served).containsExactly(0, 1, 2, 3, 4);
        }
    }

    @Test
    void lockIsNotPassedInMemoryToALaterCall() {
        CompletableFuture<Outcome> first = call(here, "b");
        while (!first.isDone()) {
            clock.pass(1);
        }
        CompletableFuture<Outcome> all = callAll(here, "a", "b");
        clock.pass(5);
        CompletableFuture<Outcome> later = call(here, "b");

        release(first);
        clock.pass(15);

        assertThat(later).isNotDone();
        release(all);
    }

    @Test
    void stopsNewReaders() {
        take(holder, "b", Mode.READ);
        var unused = callAll(here, "a", "b");
        clock.pass(10);

        CompletableFuture<Outcome> reader = call(other, "b", Mode.READ, 0);
        clock.pass(10);

        assertThat(reader.getNow(null)).isInstanceOf(Outcome.Busy.class);
    }

    @Test
    void cancelledAtAnyMomentItLeavesNothing() {
        for (int moment = 0; moment < 130; moment++) {
            KeyLease busy = take(holder, "b", Mode.EXCLUSIVE);
            clock.at(clock.now() + (moment < 30 ? 10 : 110) * MILLISECOND, busy::discard);
            CompletableFuture<Outcome> all = callAll(here, "a", "b");
            clock.pass(moment);
            if (!all.cancel(false)) {
                release(all);
            }
            clock.pass(130);
            assertNothingIsLeft();
        }
    }

    @Test
    void deadOneDelaysTheNextOnlyBriefly() {
        KeyLease busy = take(holder, "b", Mode.EXCLUSIVE);
        var unused = callAll(here, "a", "b");
        clock.pass(10);
        CompletableFuture<Outcome> next = call(other, "b");
        clock.pass(10);

        link.dead = true;
        busy.discard();
        clock.pass(400);

        release(next);
    }

    @Test
    void doesNotShareANameWithALeaseWhoseKeyRedisHasLost() {
        KeyLease inUse = take(here, "b", Mode.EXCLUSIVE);
        redis.server.delete("b");

        CompletableFuture<Outcome> all = callAll(here, "a", "b");
        clock.pass(200);
        assertThat(all).isNotDone();

        inUse.discard();
        clock.pass(20);
        release(all);
        assertNothingIsLeft();
    }

    @Test
    void proxyThatRoutesByKeyIsNotAskedAgainAtOnce() {
        redis.slotOf = key -> key[0];
        for (int i = 0; i < 10; i++) {
            CompletableFuture<Outcome> all = callAll(here, "a", "b");
            clock.pass(30);
            release(all);
            assertNothingIsLeft();
        }
        assertThat(redis.crossSlotErrors).isOne();
    }

    @Test
    void onAClusterOnlyNamesWithOneHashTagGoTogether() {
        redis.clustered = true;
        var tagged = callAll(here, "{t}a", "b{t}");
        assertThat(redis.calls).isOne();

        for (List<String> apart : List.of(List.of("{t}c", "{u}c"), List.of("{}a", "{}b"), List.of("}t{a", "}t{b"))) {
            var unused = callAll(here, apart.toArray(String[]::new));
            assertThat(here.jointContenders).as("%s", apart).hasSize(1);
        }
        clock.pass(10);
        release(tagged);
    }

    @Test
    void thousandsOfCallsForTheSameNamesCostRedisLittle() {
        KeyLease busy = take(holder, "b", Mode.EXCLUSIVE);
        List<CompletableFuture<Outcome>> calls =
                Stream.generate(() -> callAll(here, "a", "b")).limit(2000).toList();
        calls.forEach(call -> Futures.when(call, (outcome, failure) -> clock.at(clock.now(), () -> release(call))));
        clock.pass(50);

        busy.discard();
        clock.pass(30_000);

        assertThat(calls).allMatch(call -> call.getNow(null) instanceof Outcome.Granted);
        assertThat(redis.calls).isLessThan(6 * calls.size());
    }

    @Test
    void shutdownFailsItWithoutTheClock() {
        take(holder, "b", Mode.EXCLUSIVE);
        CompletableFuture<Outcome> paused = callAll(here, "a", "b");
        clock.pass(10);
        CompletableFuture<Outcome> asking = callAll(here, "c", "d");

        here.refuse(true);

        assertThat(List.of(paused, asking)).allMatch(call -> reason(call).contains("shutting down"));
        assertThat(here.waiting()).isZero();
        int sent = redis.calls;
        assertThat(reason(callAll(here, "e", "f"))).contains("shutting down");
        assertThat(redis.calls).isEqualTo(sent);
        clock.pass(20);
        assertThat(redis.server.keyCount()).isOne();
    }

    private void keepBusy(LocalLocks instance, String name) {
        CompletableFuture<Outcome> call = call(instance, name);
        Futures.when(
                call,
                (outcome, failure) -> clock.at(clock.now() + 10 * MILLISECOND, () -> {
                    release(call);
                    keepBusy(instance, name);
                }));
    }

    private void assertNothingIsLeft() {
        clock.pass(20);
        assertThat(redis.server.keyCount()).isZero();
        assertThat(here.namesInUse() + here.waiting() + here.jointContenders.size())
                .isZero();
        assertThat(here.isSettled()).isTrue();
    }
}
