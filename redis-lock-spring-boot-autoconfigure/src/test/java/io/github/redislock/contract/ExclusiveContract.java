package io.github.redislock.contract;

import static io.github.redislock.contract.Scene.MOMENT;
import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.until;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.fail;

import io.github.redislock.Lease;
import io.github.redislock.LockBusyException;
import io.github.redislock.RedisLock;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Future;

/** Taking and releasing the exclusive lock. */
interface ExclusiveContract {

    @Scenario
    default void lockIsOneStringKeyWithATtlAndAUuid(Scene s) {
        try (Lease lease = s.a.acquire(s.name)) {
            assertThat(lease.name()).isEqualTo(s.name);
            assertThat(lease.isHeld()).isTrue();
            assertThat(s.store.keys(s.key)).containsExactly(s.key);
            assertThat(UUID.fromString(s.value().substring(0, 36)).version()).isEqualTo(4);
            assertThat(s.pttl()).isBetween(20_000L, 30_000L);
        }
        assertThat(s.store.keys(s.key)).isEmpty();
    }

    @Scenario
    default void eachAcquireHasAUuidOfItsOwn(Scene s) {
        RedisLock lock = s.a.lock(s.name);
        String first = lock.execute(lease -> s.value());
        String second = lock.execute(lease -> s.value());
        assertThat(second).doesNotContain(first.substring(0, 36));
    }

    @Scenario
    default void heldLockIsRefusedOnEveryInstance(Scene s) {
        try (Lease lease = s.a.acquire(s.name)) {
            String value = s.value();
            assertThat(s.a.tryAcquire(s.name)).isEmpty();
            assertThat(s.b.tryAcquire(s.name)).isEmpty();
            assertThat(s.b.lock(s.name).tryRun(other -> fail("ran unlocked"))).isFalse();
            assertThat(s.b.lock(s.name + "other").tryRun(other -> {})).isTrue();
            assertThat(s.value()).isEqualTo(value);
        }
        assertThat(s.b.lock(s.name).tryRun(lease -> assertThat(s.value()).isNotNull()))
                .isTrue();
    }

    @Scenario
    default void busyErrorNamesTheLockAndItsHolder(Scene s) {
        try (Lease lease = s.a.acquire(s.name)) {
            LockBusyException busy = catchThrowableOfType(
                    LockBusyException.class,
                    () -> s.b.lock(s.name).waitUpTo(MOMENT).run(other -> fail("ran unlocked")));
            assertThat(busy).hasMessageContaining(s.name);
            assertThat(busy.lockName()).isEqualTo(s.name);
            assertThat(busy.holder().orElseThrow().token()).isEqualTo(s.value());
            assertThat(busy.holder().orElseThrow().application()).contains("a");
        }
    }

    @Scenario
    default void executeRunsOnTheCallersThreadAndReturnsTheResult(Scene s) {
        Thread thread = s.a.execute(s.name, lease -> Thread.currentThread());
        String nothing = s.a.execute(s.name, lease -> null);
        assertThat(thread).isSameAs(Thread.currentThread());
        assertThat(nothing).isNull();
        assertThat(s.value()).isNull();
    }

    @Scenario
    default void callbacksExceptionComesOutUnwrappedAndReleases(Scene s) {
        for (Throwable thrown :
                List.of(new IOException("checked"), new IllegalStateException(), new StackOverflowError())) {
            assertThatThrownBy(() -> s.a.run(s.name, lease -> {
                        throw thrown;
                    }))
                    .isSameAs(thrown)
                    .hasNoSuppressedExceptions();
            assertThat(s.value()).isNull();
        }
    }

    @Scenario
    default void tryRunDoesNotHideANestedLockThatIsBusy(Scene s) {
        try (Lease other = s.b.acquire(s.name + "inner")) {
            RedisLock inner = s.a.lock(s.name + "inner").waitUpTo(Duration.ZERO);
            assertThatExceptionOfType(LockBusyException.class)
                    .isThrownBy(() -> s.a.lock(s.name).tryRun(outer -> inner.run(lease -> {})));
        }
    }

    @Scenario
    default void racyCounterLosesNothing(Scene s) throws Exception {
        RacyCounter counter = new RacyCounter();
        Task.race(6, 15, thread -> (thread % 2 == 0 ? s.a : s.b).run(s.name, lease -> counter.add()));
        assertThat(counter.value()).isEqualTo(90);
    }

    @Scenario
    default void anyThreadMayCloseALease(Scene s) throws Exception {
        Lease lease = result(Task.start(() -> s.a.acquire(s.name)));
        lease.close();
        assertThat(s.value()).isNull();
        assertThat(lease.isHeld()).isFalse();
        assertThatIllegalStateException().isThrownBy(lease::ensureHeld);
    }

    @Scenario
    default void secondCloseDoesNothing(Scene s) {
        Lease first = s.a.acquire(s.name);
        first.close();
        try (Lease second = s.a.acquire(s.name)) {
            first.close();
            assertThat(second.isHeld()).isTrue();
            assertThat(s.value()).isNotNull();
        }
    }

    @Scenario
    default void releaseWorksOnAnInterruptedThread(Scene s) {
        s.a.run(s.name, lease -> Thread.currentThread().interrupt());
        assertThat(Thread.interrupted()).isTrue();
        assertThat(s.value()).isNull();
        try (Lease again = s.a.tryAcquire(s.name).orElseThrow()) {
            assertThat(s.value()).isNotNull();
        }
    }

    @Scenario
    default void anyTextIsAName(Scene s) throws Exception {
        List<String> endings = List.of(
                "订单 42 🔒", "{tag}", "{}", "{", "}", "}{a", "{}{b}", "'\"]] --", "a\r\nb\0", "*?[%s", "x".repeat(4000));
        for (String ending : endings) {
            String name = s.name + ending;
            Lease lease = s.a.lock(name).fenced().acquire();
            assertThat(s.store.get("lock:" + name)).as(name).isNotNull();
            // A waiter and a reader bring in the lock's other keys, which must share its Cluster slot.
            Future<Lease> reader = s.b.readLock(name).acquireAsync();
            until("the reader waits", () -> s.a.holder(name).orElseThrow().waiting() == 1);
            lease.close();
            result(reader).close();
            assertThat(s.store.get("lock:" + name)).as(name).isNull();
        }
    }

    @Scenario
    default void keyPrefixIsPartOfTheLocksIdentity(Scene s) {
        try (Lease plain = s.a.acquire(s.name);
                Lease prefixed = s.a.lock(s.name).keyPrefix(s.key).tryAcquire().orElseThrow()) {
            assertThat(prefixed.name()).isEqualTo(s.name);
            assertThat(s.store.keys(s.key)).containsExactlyInAnyOrder(s.key, s.key + s.name);
            assertThat(s.a.lock(s.key).keyPrefix("").tryAcquire()).isEmpty();
            assertThat(s.b.lock(s.key).keyPrefix("").tryAcquire()).isEmpty();
        }
    }

    @Scenario
    default void optionReturnsACopy(Scene s) {
        RedisLock plain = s.a.lock(s.name);
        RedisLock longer = plain.ttl(ofMinutes(5));
        longer.run(lease -> assertThat(s.pttl()).isBetween(280_000L, 300_000L));
        plain.run(lease -> assertThat(s.pttl()).isBetween(20_000L, 30_000L));
    }
}
