package io.github.redislock.contract;

import static io.github.redislock.contract.Scene.MOMENT;
import static io.github.redislock.contract.Scene.SHORT_TTL;
import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.github.redislock.Lease;
import io.github.redislock.LockLostException;
import io.github.redislock.RedisLock;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** Permits. */
interface SemaphoreContract {

    @Scenario
    default void semaphoreGrantsItsPermitsWithNoSetUp(Scene s) throws Exception {
        Lease first = s.a.semaphore(s.name, 2).tryAcquire().orElseThrow();
        try (Lease second = s.a.semaphore(s.name, 2).tryAcquire().orElseThrow()) {
            assertThat(s.a.semaphore(s.name, 2).tryAcquire()).isEmpty();
            assertThat(s.b.semaphore(s.name, 2).tryAcquire()).isEmpty();
            Future<Lease> third = s.b.semaphore(s.name, 2).acquireAsync();
            s.awaitQueued(1);
            first.close();
            result(third).close();
        }
        assertThat(s.value()).isNull();
    }

    @Scenario
    default void neverMoreHoldersThanPermits(Scene s) throws Exception {
        AtomicInteger inside = new AtomicInteger();
        Task.race(
                8,
                8,
                thread -> (thread % 2 == 0 ? s.a : s.b).semaphore(s.name, 3).run(permit -> {
                    assertThat(inside.incrementAndGet()).isLessThanOrEqualTo(3);
                    Thread.sleep(3);
                    inside.decrementAndGet();
                }));
    }

    @Scenario
    default void doubleReleaseMakesNoExtraPermit(Scene s) {
        RedisLock semaphore = s.a.semaphore(s.name, 2);
        try (Lease kept = semaphore.acquire()) {
            Lease twice = semaphore.acquire();
            twice.close();
            try (Lease next = semaphore.acquire()) {
                twice.close();
                assertThat(semaphore.tryAcquire()).isEmpty();
                assertThat(s.b.semaphore(s.name, 2).tryAcquire()).isEmpty();
            }
        }
    }

    @Scenario
    default void permitIsRenewedWhileHeld(Scene s) throws Exception {
        s.a.semaphore(s.name, 1)
                .ttl(SHORT_TTL)
                .run(permit -> throughout(
                        SHORT_TTL.plus(MOMENT),
                        () -> assertThat(s.b.semaphore(s.name, 1).tryAcquire()).isEmpty()));
    }

    @Scenario
    default void lapsedPermitReturnsWhileOthersAreHeld(Scene s) {
        try (Lease live = s.a.semaphore(s.name, 2).acquire()) {
            Lease lapsed =
                    s.a.semaphore(s.name, 2).ttl(SHORT_TTL).autoRenew(false).acquire();
            try (Lease next = s.b.semaphore(s.name, 2).acquire()) {
                assertThat(lapsed.isHeld()).isFalse();
                assertThatExceptionOfType(LockLostException.class).isThrownBy(lapsed::close);
                assertThat(s.holder().holders()).isEqualTo(2);
            }
        }
    }

    @Scenario
    default void nestedScopeTakesNoSecondPermit(Scene s) {
        RedisLock semaphore = s.a.semaphore(s.name, 2);
        semaphore.run(
                outer -> semaphore.run(inner -> assertThat(s.holder().holders()).isEqualTo(1)));
    }

    @Scenario
    default void eachCallerEnforcesItsOwnLimit(Scene s) {
        try (Lease first = s.a.semaphore(s.name, 1).acquire();
                Lease second = s.a.semaphore(s.name, 3).tryAcquire().orElseThrow()) {
            assertThat(s.b.semaphore(s.name, 2).tryAcquire()).isEmpty();
            assertThat(s.b.semaphore(s.name, 3).tryRun(third -> {})).isTrue();
        }
    }

    @Scenario
    default void permitsExcludeReadersAndWritersOfTheSameName(Scene s) {
        try (Lease permit = s.a.semaphore(s.name, 5).acquire()) {
            assertThat(s.b.tryAcquire(s.name)).isEmpty();
            assertThat(s.b.readLock(s.name).tryAcquire()).isEmpty();
        }
        try (Lease reader = s.a.readLock(s.name).acquire()) {
            assertThat(s.b.semaphore(s.name, 5).tryAcquire()).isEmpty();
        }
    }
}
