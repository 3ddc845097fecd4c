package io.github.redislock.contract;

import static io.github.redislock.contract.Scene.MOMENT;
import static io.github.redislock.contract.Scene.SHORT_TTL;
import static io.github.redislock.contract.Waits.PATIENCE;
import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.github.redislock.Lease;
import io.github.redislock.LockHolder;
import io.github.redislock.RedisLockOperations;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** Several permits at once. */
interface WeightContract {

    @Scenario
    default void weightTakesAllItsPermitsOrNoneAndRenewsThem(Scene s) throws Exception {
        s.a.semaphore(s.name, 5).weight(3).ttl(SHORT_TTL).run(three -> {
            throughout(SHORT_TTL.plus(MOMENT), () -> {
                assertThat(s.b.semaphore(s.name, 5).weight(3).tryAcquire()).isEmpty();
                assertThat(s.holder().holders()).isEqualTo(3);
            });
            assertThat(s.holder().kind()).isEqualTo(LockHolder.Kind.SEMAPHORE);
            assertThat(s.holder().application()).contains("a");
            try (Lease two = s.b.semaphore(s.name, 5).weight(2).tryAcquire().orElseThrow()) {
                assertThat(s.a.semaphore(s.name, 5).tryAcquire()).isEmpty();
                assertThat(s.b.semaphore(s.name, 5).tryAcquire()).isEmpty();
            }
            assertThat(s.holder().holders()).isEqualTo(3);
        });
    }

    @Scenario
    default void smallRequestsDoNotStarveALargeOne(Scene s) throws Exception {
        for (RedisLockOperations large : List.of(s.a, s.b)) {
            Lease small = s.b.semaphore(s.name, 3).acquire();
            Future<Lease> all = large.semaphore(s.name, 3).weight(3).acquireAsync();
            Waits.until(
                    "the large request is queued in Redis",
                    () -> s.store.keys(s.key).size() >= 3);
            assertThat(s.a.semaphore(s.name, 3).tryAcquire()).isEmpty();
            assertThat(s.b.semaphore(s.name, 3).tryAcquire()).isEmpty();
            small.close();
            result(all).close();
        }
    }

    @Scenario
    default void mixedWeightsNeitherDeadlockNorExceedThePermits(Scene s) throws Exception {
        AtomicInteger inUse = new AtomicInteger();
        Task.race(8, 5, thread -> {
            int weight = thread / 2 + 1;
            (thread % 2 == 0 ? s.a : s.b)
                    .semaphore(s.name, 4)
                    .weight(weight)
                    .waitUpTo(PATIENCE)
                    .run(lease -> {
                        assertThat(inUse.addAndGet(weight)).isLessThanOrEqualTo(4);
                        Thread.sleep(2);
                        inUse.addAndGet(-weight);
                    });
        });
    }

    @Scenario
    default void nestedCallReentersWithNoMoreThanTheOuterWeight(Scene s) {
        s.a.semaphore(s.name, 5).weight(2).run(outer -> {
            s.a.semaphore(s.name, 5)
                    .run(inner -> assertThat(s.holder().holders()).isEqualTo(2));
            s.a.semaphore(s.name, 5)
                    .weight(3)
                    .run(inner -> assertThat(s.holder().holders()).isEqualTo(5));
        });
    }

    @Scenario
    default void minimumHoldKeepsTheWholeWeight(Scene s) {
        s.a.semaphore(s.name, 3)
                .weight(2)
                .holdAtLeast(SHORT_TTL.multipliedBy(3))
                .run(lease -> {});
        assertThat(s.b.semaphore(s.name, 3).weight(2).tryAcquire()).isEmpty();
        assertThat(s.b.semaphore(s.name, 3).tryRun(lease -> {})).isTrue();
    }

    @Scenario
    default void weightThatCannotBeHadIsRefusedByName(Scene s) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> s.a.semaphore(s.name, 3).weight(4))
                .withMessage("weight must be at most the semaphore's 3 permits, but is 4");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> s.a.semaphore(s.name, 3).weight(0))
                .withMessageContaining("weight");
        assertThatIllegalStateException().isThrownBy(() -> s.a.lock(s.name).weight(1));
    }
}
