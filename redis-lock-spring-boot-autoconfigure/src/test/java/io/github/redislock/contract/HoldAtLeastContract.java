package io.github.redislock.contract;

import static io.github.redislock.contract.Scene.MOMENT;
import static io.github.redislock.contract.Scene.SHORT_TTL;
import static io.github.redislock.contract.Waits.PATIENCE;
import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.since;
import static io.github.redislock.contract.Waits.throughout;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.github.redislock.Lease;
import io.github.redislock.LockBusyException;
import io.github.redislock.LockHolder;
import io.github.redislock.RedisLock;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;

/** Keeping others out after the work is done. */
interface HoldAtLeastContract {

    @Scenario
    default void holdAtLeastKeepsTheKeyWithoutBlockingTheCaller(Scene s) {
        RedisLock job = s.a.lock(s.name).holdAtLeast(ofMinutes(10));
        assertThat(job.tryRun(lease -> {})).isTrue();
        assertThat(s.pttl()).isBetween(570_000L, 601_000L);
        assertThat(s.holder().kind()).isEqualTo(LockHolder.Kind.RESTING);
        assertThat(job.tryRun(lease -> {})).isFalse();
        assertThat(s.b.tryAcquire(s.name)).isEmpty();
        s.store.delete(s.key);
    }

    @Scenario
    default void holdAtLeastKeepsWaitersOutUntilItHasPassed(Scene s) throws Exception {
        long start = System.nanoTime();
        Lease job = s.a.lock(s.name).holdAtLeast(SHORT_TTL).acquire();
        List<Future<Duration>> waiters = List.of(
                s.a.lock(s.name).executeAsync(lease -> completedFuture(since(start))),
                s.b.lock(s.name).executeAsync(lease -> completedFuture(since(start))));
        job.close();
        for (Future<Duration> waiter : waiters) {
            assertThat(result(waiter)).isGreaterThan(SHORT_TTL.minusMillis(20));
        }
    }

    @Scenario
    default void restingPermitKeepsOnlyItsOwnPlace(Scene s) {
        s.a.semaphore(s.name, 2).holdAtLeast(ofSeconds(4)).run(permit -> {});
        assertThat(s.b.semaphore(s.name, 1).tryAcquire()).isEmpty();
        try (Lease second = s.b.semaphore(s.name, 2).tryAcquire().orElseThrow()) {
            assertThat(s.a.semaphore(s.name, 2).tryAcquire()).isEmpty();
        }
        assertThat(s.a.tryAcquire(s.name)).isEmpty();
    }

    @Scenario
    default void holdAtLeastCountsFromTheAcquire(Scene s) throws Exception {
        s.a.lock(s.name).holdAtLeast(MOMENT).run(lease -> Thread.sleep(2 * MOMENT.toMillis()));
        assertThat(s.value()).isNull();
    }

    @Scenario
    default void holdAtLeastSurvivesAnException(Scene s) {
        assertThatExceptionOfType(IOException.class)
                .isThrownBy(() -> s.a.lock(s.name).holdAtLeast(PATIENCE).run(lease -> {
                    throw new IOException();
                }));
        assertThat(s.pttl()).isBetween(1L, PATIENCE.plusSeconds(1).toMillis());
        s.store.delete(s.key);
    }

    @Scenario
    default void renewalNeverShortensTheKeyBelowHoldAtLeast(Scene s) throws Exception {
        s.a.lock(s.name)
                .ttl(SHORT_TTL)
                .holdAtLeast(ofMinutes(10))
                .run(lease -> throughout(SHORT_TTL, () -> assertThat(s.pttl()).isGreaterThan(500_000)));
        s.store.delete(s.key);
    }

    @Scenario
    default void holdAtLeastDoesNotWaitUnlessAskedTo(Scene s) throws Exception {
        RedisLock job = s.b.lock(s.name).holdAtLeast(ofMinutes(10));
        Lease lease = s.a.acquire(s.name);
        long start = System.nanoTime();
        assertThatExceptionOfType(LockBusyException.class).isThrownBy(job::acquire);
        assertThat(since(start)).isLessThan(ofSeconds(5));

        Future<Lease> patient = job.waitUpTo(PATIENCE).acquireAsync();
        s.awaitQueued(1);
        lease.close();
        result(patient).close();
        assertThat(s.pttl()).isGreaterThan(500_000);
        s.store.delete(s.key);
    }
}
