package io.github.redislock.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.github.redislock.Lease;
import io.github.redislock.LockLostException;
import io.github.redislock.RedisLock;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Fencing tokens. */
interface FencingContract {

    @Scenario
    default void tokensRiseAcrossInstancesTurnsAndHandOffs(Scene s) throws Exception {
        List<Long> tokens = new CopyOnWriteArrayList<>();
        Task.race(6, 10, thread -> {
            RedisLock lock = (thread % 2 == 0 ? s.a : s.b).lock(s.name);
            (thread < 4 ? lock.fenced() : lock).run(lease -> tokens.add(lease.fencingToken()));
        });
        assertThat(tokens).hasSize(60).isSorted().doesNotHaveDuplicates();
    }

    @Scenario
    default void tokenIsTheSameThroughoutALeaseAndItsNestedScopes(Scene s) {
        s.a.run(s.name, outer -> {
            long nested = s.a.execute(s.name, Lease::fencingToken);
            assertThat(outer.fencingToken()).isPositive().isEqualTo(nested).isEqualTo(outer.fencingToken(s.name));
        });
    }

    @Scenario
    default void tokensRiseAfterEveryKeyOfTheLockIsGone(Scene s) {
        long before = s.a.execute(s.name, Lease::fencingToken);
        s.awaitNothingLeft();
        long after = s.b.execute(s.name, Lease::fencingToken);
        assertThat(after).isGreaterThan(before);
    }

    @Scenario
    default void staleHolderKeepsItsLowerToken(Scene s) {
        Lease stale = s.a.lock(s.name).fenced().acquire();
        s.store.delete(s.key);
        long successor = s.b.execute(s.name, Lease::fencingToken);
        assertThat(stale.fencingToken()).isLessThan(successor);
        assertThatExceptionOfType(LockLostException.class).isThrownBy(stale::close);
    }

    @Scenario
    default void staleHolderDrawsNoToken(Scene s) {
        Lease stale = s.a.acquire(s.name);
        s.store.delete(s.key);
        try (Lease successor = s.b.acquire(s.name)) {
            assertThatExceptionOfType(LockLostException.class).isThrownBy(stale::fencingToken);
            assertThat(stale.isHeld()).isFalse();
            assertThatExceptionOfType(LockLostException.class).isThrownBy(stale::close);
        }
    }

    @Scenario
    default void sharedHoldsHaveNoToken(Scene s) {
        for (RedisLock shared : List.of(s.a.readLock(s.name), s.a.semaphore(s.name, 2))) {
            shared.run(lease -> assertThatIllegalStateException().isThrownBy(lease::fencingToken));
            assertThatIllegalStateException().isThrownBy(shared::fenced);
        }
    }
}
