package io.github.redislock.contract;

import static io.github.redislock.contract.Scene.MOMENT;
import static io.github.redislock.contract.Scene.SHORT_TTL;
import static io.github.redislock.contract.Waits.failure;
import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.throughout;
import static io.github.redislock.contract.Waits.until;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.fail;

import io.github.redislock.Lease;
import io.github.redislock.LockBusyException;
import io.github.redislock.LockLostException;
import io.github.redislock.RedisLock;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import reactor.core.publisher.Mono;

/** The forms that return a future. */
interface AsyncContract {

    @Scenario
    default void acquireAsyncCompletesAfterTheRelease(Scene s) throws Exception {
        Lease first = result(s.a.lock(s.name).acquireAsync());
        CompletableFuture<Lease> second = s.b.lock(s.name).acquireAsync();
        s.awaitQueued(1);
        assertThat(second).isNotDone();
        result(first.closeAsync());
        result(result(second).closeAsync());
        assertThat(s.value()).isNull();
    }

    @Scenario
    default void asyncFormsReportBusyThroughTheFuture(Scene s) {
        try (Lease lease = s.a.acquire(s.name)) {
            RedisLock lock = s.b.lock(s.name).waitUpTo(Duration.ZERO);
            assertThat(failure(lock.acquireAsync())).isInstanceOf(LockBusyException.class);
            assertThat(failure(lock.executeAsync(other -> fail("ran unlocked"))))
                    .isInstanceOf(LockBusyException.class);
        }
    }

    @Scenario
    default void cancelledWaitLeavesTheQueue(Scene s) throws Exception {
        AtomicBoolean ran = new AtomicBoolean();
        try (Lease lease = s.a.acquire(s.name)) {
            Future<?> handle = s.b.lock(s.name).acquireAsync();
            Future<?> work = s.b.lock(s.name).executeAsync(other -> completedFuture(ran.getAndSet(true)));
            s.awaitQueued(2);
            assertThat(handle.cancel(true)).isTrue();
            assertThat(work.cancel(true)).isTrue();
            s.awaitQueued(0);
        }
        s.b.run(s.name, lease -> assertThat(ran).isFalse());
    }

    @Scenario
    default void cancelThatRacesTheGrantLeavesNoOrphan(Scene s) throws Exception {
        for (int round = 0; round < 30; round++) {
            CompletableFuture<Lease> future = s.a.lock(s.name).acquireAsync();
            LockSupport.parkNanos(round * 50_000L);
            if (!future.cancel(true)) {
                result(future).close();
            }
            s.b.run(s.name, Lease::ensureHeld);
        }
    }

    @Scenario
    default void futureThatTheCallerTimedOutLeavesNoOrphan(Scene s) {
        try (Lease lease = s.a.acquire(s.name)) {
            Future<Lease> future = s.b.lock(s.name).acquireAsync().orTimeout(50, TimeUnit.MILLISECONDS);
            assertThat(failure(future)).isInstanceOf(TimeoutException.class);
        }
        s.a.run(s.name, Lease::ensureHeld);
    }

    @Scenario
    default void executeAsyncHoldsAndRenewsUntilItsStageCompletes(Scene s) throws Exception {
        CompletableFuture<String> work = new CompletableFuture<>();
        Future<String> outcome = s.a.lock(s.name).ttl(SHORT_TTL).executeAsync(lease -> work);
        until("the lock is taken", () -> s.value() != null);
        throughout(SHORT_TTL.plus(MOMENT), () -> assertThat(s.value()).isNotNull());
        work.complete("done");
        assertThat(result(outcome)).isEqualTo("done");
        assertThat(s.value()).isNull();
    }

    @Scenario
    default void executeAsyncReleasesWhateverWayItsWorkFails(Scene s) {
        RedisLock lock = s.a.lock(s.name);
        IllegalStateException thrown = new IllegalStateException("the real error");
        assertThat(failure(lock.executeAsync(lease -> CompletableFuture.failedFuture(thrown))))
                .isSameAs(thrown);
        assertThat(s.value()).isNull();
        assertThat(failure(lock.executeAsync(lease -> {
                    throw thrown;
                })))
                .isSameAs(thrown);
        assertThat(s.value()).isNull();
        assertThat(failure(lock.executeAsync(lease -> null))).isInstanceOf(RuntimeException.class);
        assertThat(s.value()).isNull();
    }

    @Scenario
    default void executeAsyncReportsALoss(Scene s) {
        Future<String> outcome = s.a.lock(s.name).executeAsync(lease -> {
            s.store.delete(s.key);
            return completedFuture("done");
        });
        assertThat(failure(outcome))
                .isInstanceOfSatisfying(
                        LockLostException.class,
                        lost -> assertThat(lost.workCompleted()).isTrue());
    }

    @Scenario
    default void cancelKeepsTheLockForWorkThatHasBegun(Scene s) throws Exception {
        CompletableFuture<Lease> begun = new CompletableFuture<>();
        CompletableFuture<String> work = new CompletableFuture<>();
        Future<String> outcome = s.a.lock(s.name).executeAsync(lease -> {
            begun.complete(lease);
            return work;
        });
        Lease lease = result(begun);
        outcome.cancel(true);
        throughout(MOMENT, () -> assertThat(s.value()).isNotNull());
        assertThat(lease.isHeld()).isTrue();
        work.complete("done");
        s.awaitFree();
    }

    @Scenario
    default void executeAsyncTakesNoPartInTheCallersScope(Scene s) {
        RedisLock lock = s.a.lock(s.name).waitUpTo(Duration.ZERO);
        s.a.run(
                s.name,
                outer -> assertThat(failure(lock.executeAsync(inner -> completedFuture("ran"))))
                        .isInstanceOf(LockBusyException.class));
    }

    @Scenario
    default void executeStageStartsOnThisThreadAndHoldsUntilTheStageCompletes(Scene s) throws Exception {
        Thread caller = Thread.currentThread();
        CompletableFuture<String> work = new CompletableFuture<>();
        Future<String> outcome = s.a.lock(s.name).executeStage(lease -> {
            assertThat(Thread.currentThread()).isSameAs(caller);
            assertThat(s.a.lock(s.name).tryRun(inner -> {})).isTrue();
            return work;
        });
        assertThat(s.a.lock(s.name).tryRun(later -> {})).isFalse();
        work.complete("done");
        assertThat(result(outcome)).isEqualTo("done");
        assertThat(s.value()).isNull();
    }

    @Scenario
    default void executeStageReleasesAtOnceWhenTheStageIsComplete(Scene s) {
        RuntimeException boom = new RuntimeException("boom");
        assertThat(s.a.lock(s.name).executeStage(lease -> completedFuture(1))).isCompletedWithValue(1);
        assertThat(failure(s.a.lock(s.name).executeStage(lease -> CompletableFuture.failedStage(boom))))
                .isSameAs(boom);
        assertThat(s.value()).isNull();
    }

    @Scenario
    default void executeRefusesWorkThatWouldOutliveTheLock(Scene s) {
        assertThatIllegalStateException()
                .isThrownBy(() ->
                        s.a.execute(s.name, lease -> new CompletableFuture<>()).cancel(false))
                .withMessageContaining("executeAsync");
        assertThatIllegalStateException().isThrownBy(() -> s.a.execute(s.name, lease -> Mono.just(1)));
        CompletableFuture<Integer> finished = s.a.execute(s.name, lease -> completedFuture(1));
        assertThat(finished).isCompletedWithValue(1);
        Object minimal = s.a.execute(s.name, lease -> CompletableFuture.completedStage(1));
        assertThat(minimal).isNotNull();
    }
}
