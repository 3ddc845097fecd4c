package io.github.redislock.contract;

import static io.github.redislock.contract.Scene.MOMENT;
import static io.github.redislock.contract.Waits.PATIENCE;
import static io.github.redislock.contract.Waits.eventually;
import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.since;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.fail;

import io.github.redislock.Lease;
import io.github.redislock.LockBusyException;
import io.github.redislock.LockInterruptedException;
import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockTemplate;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** How long a caller waits, in which order, and what ends the wait. */
interface WaitingContract {

    @Scenario
    default void waiterGetsTheLockAtItsFullTtl(Scene s) throws Exception {
        Lease first = s.a.acquire(s.name);
        String firstValue = s.value();
        Task<Lease> waiter = Task.start(() ->
                s.b.lock(s.name).waitUpTo(ChronoUnit.FOREVER.getDuration()).acquire());
        s.awaitQueued(1);
        assertThat(waiter).isNotDone();
        first.close();
        try (Lease second = result(waiter)) {
            assertThat(s.value()).isNotNull().isNotEqualTo(firstValue);
            eventually(() -> assertThat(s.pttl()).isGreaterThan(20_000));
            assertThat(s.a.tryAcquire(s.name)).isEmpty();
        }
    }

    @Scenario
    default void waitEndsAtItsLimit(Scene s) {
        try (Lease lease = s.a.acquire(s.name)) {
            for (RedisLockTemplate locks : List.of(s.a, s.b)) {
                assertBusyAfter(MOMENT, locks.lock(s.name).waitUpTo(MOMENT));
                assertBusyAfter(Duration.ZERO, locks.lock(s.name).waitUpTo(Duration.ZERO));
            }
            s.awaitQueued(0);
        }
    }

    @Scenario
    default void maxAttemptsWaitsOneIntervalFewer(Scene s) {
        try (Lease lease = s.a.acquire(s.name)) {
            RedisLock lock = s.b.lock(s.name);
            assertBusyAfter(ofMillis(400), lock.maxAttempts(3).retryInterval(ofMillis(200)));
            assertBusyAfter(Duration.ZERO, lock.maxAttempts(1).retryInterval(ofMinutes(1)));
        }
    }

    @Scenario
    default void shorterOfWaitAndAttemptsApplies(Scene s) {
        try (Lease lease = s.a.acquire(s.name)) {
            RedisLock lock = s.b.lock(s.name);
            assertBusyAfter(ofMillis(100), lock.maxAttempts(2).waitUpTo(ofMinutes(1)));
            assertBusyAfter(
                    MOMENT,
                    lock.maxAttempts(Integer.MAX_VALUE)
                            .retryInterval(ofDays(3000))
                            .waitUpTo(MOMENT));
        }
    }

    @Scenario
    default void tryFormsWaitOnlyWhenAskedTo(Scene s) throws Exception {
        Lease lease = s.a.acquire(s.name);
        long start = System.nanoTime();
        assertThat(s.b.tryAcquire(s.name)).isEmpty();
        assertThat(since(start)).isLessThan(ofSeconds(5));

        Task<Boolean> patient =
                Task.start(() -> s.b.lock(s.name).waitUpTo(PATIENCE).tryRun(other -> {}));
        s.awaitQueued(1);
        lease.close();
        assertThat(result(patient)).isTrue();
    }

    @Scenario
    default void interruptedWaiterFailsWithItsFlagSetAndHoldsNothing(Scene s) throws Exception {
        try (Lease lease = s.a.acquire(s.name)) {
            Task<Boolean> waiter = Task.start(() -> {
                assertThatExceptionOfType(LockInterruptedException.class).isThrownBy(() -> s.b.acquire(s.name));
                return Thread.interrupted();
            });
            s.awaitQueued(1);
            waiter.interrupt();
            assertThat(result(waiter)).isTrue();
        }
        s.awaitFree();
    }

    @Scenario
    default void callerThatIsAlreadyInterruptedTakesNothing(Scene s) {
        Thread.currentThread().interrupt();
        Throwable thrown = catchThrowable(() -> s.a.run(s.name, lease -> fail("ran while interrupted")));
        assertThat(Thread.interrupted()).isTrue();
        assertThat(thrown).isInstanceOf(LockInterruptedException.class);
    }

    @Scenario
    default void waitersOfOneInstanceAreServedInOrder(Scene s) throws Exception {
        List<Integer> served = new CopyOnWriteArrayList<>();
        Lease lease = s.a.acquire(s.name);
        List<CompletableFuture<Boolean>> waiters = IntStream.range(0, 20)
                .mapToObj(i -> s.b.lock(s.name).executeAsync(held -> completedFuture(served.add(i))))
                .toList();
        lease.close();
        for (Future<Boolean> waiter : waiters) {
            result(waiter);
        }
        assertThat(served).hasSize(20).isSorted();
    }

    @Scenario
    default void releaserCannotOvertakeAWaitingInstance(Scene s) throws Exception {
        Lease lease = s.a.acquire(s.name);
        Future<Lease> waiter = s.b.lock(s.name).acquireAsync();
        s.awaitQueued(1);
        lease.close();
        assertThat(s.a.tryAcquire(s.name)).isEmpty();
        result(waiter).close();
    }

    @Scenario
    default void waiterNoticesAnExpiry(Scene s) {
        s.store.setIfAbsent(s.key, "a holder that died", MOMENT);
        s.b.run(s.name, lease -> assertThat(s.holder().application()).contains("b"));
    }

    @Scenario
    default void waiterNoticesAKeyDeletedByHand(Scene s) throws Exception {
        s.store.set(s.key, "stuck");
        Future<Lease> waiter = s.b.lock(s.name).acquireAsync();
        s.awaitQueued(1);
        s.store.delete(s.key);
        try (Lease lease = result(waiter)) {
            assertThat(s.holder().application()).contains("b");
        }
    }

    /** The upper bound tells the wait from the default one of 10 s. */
    private static void assertBusyAfter(Duration wait, RedisLock lock) {
        long start = System.nanoTime();
        assertThatExceptionOfType(LockBusyException.class).isThrownBy(lock::acquire);
        assertThat(since(start)).isBetween(wait, wait.plusSeconds(5));
    }
}
