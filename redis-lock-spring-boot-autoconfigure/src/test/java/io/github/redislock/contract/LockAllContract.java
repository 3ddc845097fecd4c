package io.github.redislock.contract;

import static io.github.redislock.contract.Scene.MOMENT;
import static io.github.redislock.contract.Scene.SHORT_TTL;
import static io.github.redislock.contract.Waits.PATIENCE;
import static io.github.redislock.contract.Waits.eventually;
import static io.github.redislock.contract.Waits.failure;
import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.throughout;
import static io.github.redislock.contract.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.github.redislock.Lease;
import io.github.redislock.LockBusyException;
import io.github.redislock.LockInterruptedException;
import io.github.redislock.LockLostException;
import io.github.redislock.RedisLock;
import io.github.redislock.internal.front.Engine;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Several names at once. */
interface LockAllContract {

    @Scenario
    default void lockAllHoldsEachNameOnce(Scene s) {
        try (Lease lease = s.a.lockAll(names(s, "z", "x", "y", "x")).acquire()) {
            assertThat(lease.name()).isEqualTo(s.name + "x");
            assertThat(s.store.keys(s.key)).containsExactlyInAnyOrder(s.key + "x", s.key + "y", s.key + "z");
            assertThat(s.b.tryAcquire(s.name + "y")).isEmpty();
        }
        assertThat(s.store.keys(s.key)).isEmpty();
    }

    @Scenario
    default void lockAllSpansManySlots(Scene s) {
        List<String> names = IntStream.range(0, 100).mapToObj(i -> s.name + i).toList();
        s.a.lockAll(names).run(lease -> assertThat(s.store.keys(s.key)).hasSize(100));
        assertThat(s.store.keys(s.key)).isEmpty();
    }

    @Scenario
    default void lockAllThatFailsHoldsNothing(Scene s) {
        try (Lease middle = s.b.acquire(s.name + "y")) {
            LockBusyException busy = catchThrowableOfType(
                    LockBusyException.class,
                    s.a.lockAll(names(s, "x", "y", "z")).waitUpTo(MOMENT)::acquire);
            assertThat(busy.lockName()).isEqualTo(s.name + "y");
            eventually(() -> assertThat(s.store.keys(s.key)).containsExactly(s.key + "y"));
        }
    }

    @Scenario
    default void lockAllThatIsInterruptedMidwayHoldsNothing(Scene s) {
        try (Lease middle = s.b.acquire(s.name + "y")) {
            Task<Lease> waiter = Task.start(s.a.lockAll(names(s, "x", "y", "z"))::acquire);
            until("it waits for y", () -> s.b.holder(s.name + "y").orElseThrow().waiting() == 1);
            waiter.interrupt();
            assertThat(failure(waiter)).isInstanceOf(LockInterruptedException.class);
            eventually(() -> assertThat(s.store.keys(s.key)).containsExactly(s.key + "y"));
        }
    }

    @Scenario
    default void lockAllKeepsWhatItHasWhileItWaits(Scene s) throws Exception {
        Lease middle = s.b.acquire(s.name + "y");
        Future<Lease> waiter =
                s.a.lockAll(names(s, "x", "y", "z")).ttl(SHORT_TTL).acquireAsync();
        throughout(SHORT_TTL.plus(MOMENT), () -> assertThat(waiter).isNotDone());
        middle.close();
        try (Lease all = result(waiter)) {
            assertThat(all.isHeld()).isTrue();
            assertThat(s.store.keys(s.key)).contains(s.key + "x", s.key + "y", s.key + "z");
        }
    }

    @Scenario
    default void oppositeOrdersDoNotDeadlock(Scene s) throws Exception {
        RacyCounter counter = new RacyCounter();
        Task.race(
                4,
                10,
                thread -> (thread % 2 == 0 ? s.a : s.b)
                        .lockAll(thread < 2 ? names(s, "x", "y") : names(s, "y", "x"))
                        .run(lease -> counter.add()));
        assertThat(counter.value()).isEqualTo(40);
    }

    @Scenario
    default void overlappingSetsInOneSlotExcludeEachOtherAndSingleLocks(Scene s) throws Exception {
        List<String> names = names(s, "{tag}w", "{tag}x", "{tag}y", "{tag}z");
        List<RacyCounter> counters = Stream.generate(RacyCounter::new).limit(4).toList();
        // Four threads take a name and its neighbour, and four take one name.
        Task.race(8, 10, thread -> {
            List<Integer> mine = thread < 4 ? List.of(thread, (thread + 1) % 4) : List.of(thread - 4);
            (thread % 3 == 0 ? s.a : s.b)
                    .lockAll(mine.stream().map(names::get).toList())
                    .run(lease -> {
                        for (int index : mine) {
                            counters.get(index).add();
                        }
                    });
        });
        assertThat(counters).allMatch(counter -> counter.value() == 30);
        eventually(() -> assertThat(s.store.keys(s.key)).isEmpty());
    }

    @Scenario
    default void lockAllReentersNameByName(Scene s) {
        s.a.run(s.name + "x", outer -> {
            s.a.lockAll(names(s, "x", "y"))
                    .run(both -> assertThat(s.a.lock(s.name + "y").tryRun(Lease::ensureHeld))
                            .isTrue());
            assertThat(s.store.keys(s.key)).containsExactly(s.key + "x");
        });
    }

    @Scenario
    default void lockAllIsLostOnceWhenAnyNameIs(Scene s) throws Exception {
        AtomicInteger losses = new AtomicInteger();
        Lease lease = s.a.lockAll(names(s, "x", "y", "z")).ttl(SHORT_TTL).acquire();
        lease.onLost(losses::incrementAndGet);
        s.store.delete(s.key + "y");
        s.store.delete(s.key + "z");
        until("onLost has fired", () -> losses.get() > 0);
        assertThat(lease.isHeld()).isFalse();
        assertThatExceptionOfType(LockLostException.class).isThrownBy(lease::close);
        assertThat(s.store.keys(s.key)).isEmpty();
        throughout(MOMENT, () -> assertThat(losses).hasValue(1));
    }

    @Scenario
    default void lockAllHasATokenForEachName(Scene s) {
        long earlier = s.b.execute(s.name + "y", Lease::fencingToken);
        s.a.lockAll(names(s, "x", "y")).run(lease -> {
            assertThat(lease.fencingToken(s.name + "y")).isGreaterThan(earlier);
            assertThatIllegalStateException().isThrownBy(lease::fencingToken);
            assertThatIllegalArgumentException().isThrownBy(() -> lease.fencingToken(s.name + "z"));
        });
    }

    @Scenario
    default void lockAllsLimitsCountFromTheEndOfItsWait(Scene s) {
        RedisLock all = s.a.lockAll(names(s, "x", "y"));
        s.store.setIfAbsent(s.key + "y", "by hand", SHORT_TTL.plus(MOMENT));
        Lease lease = all.ttl(SHORT_TTL).autoRenew(false).holdAtMost(SHORT_TTL).acquire();
        assertThat(lease.isHeld()).isTrue();
        until("both keys have expired", () -> s.store.keys(s.key).isEmpty());
        assertThatExceptionOfType(LockLostException.class).isThrownBy(lease::close);
    }

    @Scenario
    default void lockAllWithAFixedTtlIsNotRenewed(Scene s) {
        Lease lease =
                s.a.lockAll(names(s, "x", "y")).ttl(SHORT_TTL).autoRenew(false).acquire();
        s.b.run(s.name + "x", next -> assertThat(lease.isHeld()).isFalse());
        assertThatExceptionOfType(LockLostException.class).isThrownBy(lease::close);
    }

    @Scenario
    default void lockAllTakesAgainANameThatItLostWhileItWaited(Scene s) throws Exception {
        Lease middle = s.b.acquire(s.name + "y");
        Future<Lease> waiter = s.a.lockAll(names(s, "x", "y"))
                .ttl(SHORT_TTL)
                .waitUpTo(PATIENCE)
                .acquireAsync();
        until(
                "it has x and waits for y",
                () -> s.store.keys(s.key).contains(s.key + "x")
                        && s.b.holder(s.name + "y").orElseThrow().waiting() == 1);
        s.store.delete(s.key + "x");
        until(
                "it has noticed",
                () -> Engine.monitorOf(s.a).leases(Integer.MAX_VALUE).stream()
                        .noneMatch(held -> held.name().equals(s.name + "x")));
        middle.close();
        try (Lease all = result(waiter)) {
            assertThat(s.store.keys(s.key)).contains(s.key + "x", s.key + "y");
        }
    }

    private static List<String> names(Scene s, String... endings) {
        return Stream.of(endings).map(ending -> s.name + ending).toList();
    }
}
