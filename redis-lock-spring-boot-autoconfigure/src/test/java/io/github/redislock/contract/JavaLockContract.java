package io.github.redislock.contract;

import static io.github.redislock.contract.Scene.MOMENT;
import static io.github.redislock.contract.Waits.PATIENCE;
import static io.github.redislock.contract.Waits.failure;
import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.since;
import static io.github.redislock.contract.Waits.throughout;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.github.redislock.Lease;
import io.github.redislock.LockLostException;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;

/** The {@link Lock} view. */
interface JavaLockContract {

    @Scenario
    default void javaLockCountsItsHoldsAcrossViewsAndScopes(Scene s) {
        Lock lock = s.a.lock(s.name).asJavaLock();
        assertThat(lock.tryLock()).isTrue();
        assertThat(s.a.lock(s.name).asJavaLock().tryLock()).isTrue();
        assertThat(s.a.lock(s.name).tryRun(Lease::ensureHeld)).isTrue();
        lock.unlock();
        assertThat(s.value()).isNotNull();
        lock.unlock();
        assertThat(s.value()).isNull();
        assertThatExceptionOfType(IllegalMonitorStateException.class).isThrownBy(lock::unlock);
    }

    @Scenario
    default void javaLockIsUnlockedOnlyByItsThread(Scene s) {
        Lock lock = s.a.lock(s.name).asJavaLock();
        assertThat(lock.tryLock()).isTrue();
        assertThat(failure(Task.start(Executors.callable(lock::unlock))))
                .isInstanceOf(IllegalMonitorStateException.class);
        assertThat(s.value()).isNotNull();
        lock.unlock();
    }

    @Scenario
    default void javaLockCannotUnlockAnEnclosingScope(Scene s) {
        s.a.run(s.name, lease -> {
            assertThatExceptionOfType(IllegalMonitorStateException.class)
                    .isThrownBy(s.a.lock(s.name).asJavaLock()::unlock);
            assertThat(s.value()).isNotNull();
        });
    }

    @Scenario
    default void javaLocksMayBeUnlockedInAnyOrder(Scene s) {
        Lock first = s.a.lock(s.name).asJavaLock();
        Lock second = s.a.lock(s.name + "second").asJavaLock();
        assertThat(first.tryLock() && second.tryLock()).isTrue();
        first.unlock();
        assertThat(s.store.keys(s.key)).containsExactly(s.key + "second");
        second.unlock();
    }

    @Scenario
    default void javaLockWaitsPastTheWaitLimitAndThroughAnInterrupt(Scene s) throws Exception {
        Lock lock = s.b.lock(s.name).waitUpTo(ofMillis(50)).asJavaLock();
        Lease lease = s.a.acquire(s.name);
        Task<Boolean> waiter = Task.start(() -> {
            lock.lock();
            try {
                return Thread.interrupted();
            } finally {
                lock.unlock();
            }
        });
        s.awaitQueued(1);
        waiter.interrupt();
        throughout(MOMENT, () -> assertThat(waiter).isNotDone());
        lease.close();
        assertThat(result(waiter)).as("interrupt flag").isTrue();
    }

    @Scenario
    default void javaLockThrowsInterruptedExceptionAndClearsTheFlag(Scene s) throws Exception {
        Lock lock = s.b.lock(s.name).asJavaLock();
        try (Lease lease = s.a.acquire(s.name)) {
            Task<Boolean> waiter = Task.start(() -> {
                assertThatExceptionOfType(InterruptedException.class).isThrownBy(lock::lockInterruptibly);
                return Thread.interrupted();
            });
            s.awaitQueued(1);
            waiter.interrupt();
            assertThat(result(waiter)).as("interrupt flag").isFalse();
        }
    }

    @Scenario
    default void javaTryLockWaitsAsLongAsItsArgumentSays(Scene s) throws Exception {
        Lock lock = s.b.lock(s.name).waitUpTo(ofMinutes(1)).asJavaLock();
        try (Lease lease = s.a.acquire(s.name)) {
            long start = System.nanoTime();
            assertThat(lock.tryLock()).isFalse();
            assertThat(lock.tryLock(-1, TimeUnit.SECONDS)).isFalse();
            assertThat(lock.tryLock(MOMENT.toMillis(), TimeUnit.MILLISECONDS)).isFalse();
            assertThat(since(start)).isBetween(MOMENT, PATIENCE);
        }
        assertThat(lock.tryLock(Long.MAX_VALUE, TimeUnit.DAYS)).isTrue();
        lock.unlock();
    }

    @Scenario
    default void javaLockReportsALossAtUnlockAndWorksAgain(Scene s) {
        Lock lock = s.a.lock(s.name).asJavaLock();
        assertThat(lock.tryLock()).isTrue();
        s.store.delete(s.key);
        assertThatExceptionOfType(LockLostException.class).isThrownBy(lock::unlock);
        assertThat(lock.tryLock()).isTrue();
        assertThat(s.value()).isNotNull();
        lock.unlock();
    }

    @Scenario
    default void javaLockHasNoConditions(Scene s) {
        assertThatExceptionOfType(UnsupportedOperationException.class)
                .isThrownBy(s.a.lock(s.name).asJavaLock()::newCondition);
    }
}
