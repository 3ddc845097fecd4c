package io.github.redislock.contract;

import static io.github.redislock.contract.Scene.MOMENT;
import static io.github.redislock.contract.Scene.SHORT_TTL;
import static io.github.redislock.contract.Waits.PATIENCE;
import static io.github.redislock.contract.Waits.throughout;
import static io.github.redislock.contract.Waits.until;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.github.redislock.Lease;
import io.github.redislock.LockLostException;
import io.github.redislock.RedisLock;
import java.time.Duration;
import java.util.List;

/** Asking a lease how long it lasts, and moving its end. */
interface ExtensionContract {

    @Scenario
    default void remainingNeverExceedsTheKeysLifeAndIsZeroAfterTheClose(Scene s) {
        Lease lease = s.a.lock(s.name).autoRenew(false).acquire();
        long left = s.pttl();
        assertThat(lease.remaining()).isBetween(ofSeconds(15), Duration.ofMillis(left));
        lease.close();
        assertThat(lease.remaining()).isZero();
        assertThatIllegalStateException().isThrownBy(() -> lease.extend(PATIENCE));
    }

    @Scenario
    default void extendMovesAFixedTtlBothWaysForEveryKind(Scene s) {
        for (RedisLock lock : List.of(
                s.a.lock(s.name),
                s.a.readLock(s.name),
                s.a.semaphore(s.name, 2),
                s.a.lockAll(List.of(s.name, s.name + "2")))) {
            lock.autoRenew(false).run(lease -> {
                lease.extend(ofMinutes(10));
                assertThat(lease.remaining()).isBetween(ofMinutes(9), ofMinutes(10));
                assertThat(s.pttl()).isBetween(540_000L, 600_000L);
                lease.extend(PATIENCE);
                assertThat(lease.remaining()).isBetween(ofSeconds(1), PATIENCE);
                assertThat(s.pttl()).isBetween(1L, PATIENCE.toMillis());
            });
        }
    }

    @Scenario
    default void extendedLeaseOutlastsItsFirstEnd(Scene s) throws Exception {
        Duration first = SHORT_TTL.multipliedBy(2);
        try (Lease fixed = s.a.lock(s.name).ttl(first).autoRenew(false).acquire();
                Lease capped = s.a.lock(s.name + "capped").holdAtMost(first).acquire()) {
            fixed.extend(PATIENCE);
            capped.extend(PATIENCE);
            assertThat(capped.remaining()).isBetween(first, PATIENCE);
            throughout(first.plus(MOMENT), () -> {
                assertThat(List.of(fixed, capped)).allMatch(Lease::isHeld);
                assertThat(s.b.tryAcquire(fixed.name())).isEmpty();
                assertThat(s.b.tryAcquire(capped.name())).isEmpty();
            });
        }
    }

    @Scenario
    default void shortenedLimitEndsTheLease(Scene s) {
        Lease capped = s.a.lock(s.name).holdAtMost(ofMinutes(10)).acquire();
        capped.extend(SHORT_TTL);
        s.b.run(s.name, next -> assertThat(capped.isHeld()).isFalse());
        assertThatExceptionOfType(LockLostException.class).isThrownBy(capped::close);
    }

    @Scenario
    default void extendLeavesARenewingLeaseAndAMinimumHoldAlone(Scene s) {
        s.a.run(s.name, lease -> {
            lease.extend(ofMinutes(10));
            assertThat(s.pttl()).isBetween(1L, 30_000L);
            assertThatIllegalArgumentException().isThrownBy(() -> lease.extend(Duration.ZERO));
        });
        s.a.lock(s.name).autoRenew(false).holdAtLeast(ofMinutes(10)).run(lease -> {
            lease.extend(PATIENCE);
            assertThat(s.pttl()).isGreaterThan(500_000);
        });
        s.store.delete(s.key);
    }

    @Scenario
    default void extendNeverRevivesALostLease(Scene s) {
        Lease deleted = s.a.lock(s.name).autoRenew(false).acquire();
        s.store.delete(s.key);
        assertThatExceptionOfType(LockLostException.class).isThrownBy(() -> deleted.extend(ofMinutes(1)));
        assertThat(s.value()).isNull();

        Lease lapsed = s.a.lock(s.name).holdAtMost(MOMENT).acquire();
        until("it has lapsed", () -> !lapsed.isHeld());
        assertThatExceptionOfType(LockLostException.class).isThrownBy(() -> lapsed.extend(ofMinutes(1)));
        assertThat(lapsed.remaining()).isZero();
    }

    @Scenario
    default void renewTakesTheRightIdOnAnyInstanceAndNeverRecreatesTheKey(Scene s) {
        assertThat(s.a.tryLock(s.name, "mine", PATIENCE)).isTrue();
        assertThat(s.b.renew(s.name, "theirs", ofMinutes(10))).isFalse();
        assertThat(s.pttl()).isLessThanOrEqualTo(PATIENCE.toMillis());
        assertThat(s.b.renew(s.name, "mine", ofMinutes(10))).isTrue();
        assertThat(s.pttl()).isBetween(540_000L, 600_000L);
        assertThat(s.a.unlock(s.name, "mine")).isTrue();
        assertThat(s.a.renew(s.name, "mine", PATIENCE)).isFalse();
        assertThat(s.value()).isNull();
    }
}
