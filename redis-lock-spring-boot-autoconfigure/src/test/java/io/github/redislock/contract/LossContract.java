package io.github.redislock.contract;

import static io.github.redislock.contract.Scene.MOMENT;
import static io.github.redislock.contract.Scene.SHORT_TTL;
import static io.github.redislock.contract.Waits.PATIENCE;
import static io.github.redislock.contract.Waits.since;
import static io.github.redislock.contract.Waits.throughout;
import static io.github.redislock.contract.Waits.until;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.github.redislock.Lease;
import io.github.redislock.LockLostException;
import io.github.redislock.RedisLock;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** Renewal, and what a holder sees when its lock ends early. */
interface LossContract {

    @Scenario
    default void renewalKeepsOthersOutPastTheTtl(Scene s) throws Exception {
        s.a.lock(s.name).ttl(SHORT_TTL).run(lease -> {
            throughout(SHORT_TTL.multipliedBy(2), () -> {
                assertThat(s.b.tryAcquire(s.name)).isEmpty();
                assertThat(s.pttl()).isBetween(1L, SHORT_TTL.toMillis());
            });
            assertThat(lease.isHeld()).isTrue();
        });
    }

    @Scenario
    default void fixedLeaseEndsBeforeItsSuccessorBegins(Scene s) {
        Lease first = s.a.lock(s.name).ttl(SHORT_TTL).autoRenew(false).acquire();
        try (Lease second = s.b.lock(s.name).retryInterval(ofMillis(10)).acquire()) {
            assertThat(first.isHeld()).isFalse();
            assertThatExceptionOfType(LockLostException.class).isThrownBy(first::ensureHeld);
            assertThatExceptionOfType(LockLostException.class).isThrownBy(first::close);
        }
    }

    @Scenario
    default void lateCloseLeavesASuccessorOnTheSameInstanceAlone(Scene s) {
        Lease late = s.a.lock(s.name).ttl(SHORT_TTL).autoRenew(false).acquire();
        try (Lease successor = s.a.acquire(s.name)) {
            String value = s.value();
            assertThatExceptionOfType(LockLostException.class).isThrownBy(late::close);
            assertThat(s.value()).isEqualTo(value);
            assertThat(successor.isHeld()).isTrue();
            assertThat(s.a.tryAcquire(s.name)).isEmpty();
            assertThat(s.b.tryAcquire(s.name)).isEmpty();
        }
    }

    @Scenario
    default void lateRenewalLeavesTheSuccessorsKeyAndTtlAlone(Scene s) {
        Lease late = s.a.lock(s.name).ttl(SHORT_TTL).acquire();
        s.store.delete(s.key);
        try (Lease successor = s.b.acquire(s.name)) {
            String value = s.value();
            until("the loss is noticed", () -> !late.isHeld());
            assertThatExceptionOfType(LockLostException.class).isThrownBy(late::close);
            assertThat(s.value()).isEqualTo(value);
            assertThat(s.pttl()).isGreaterThan(SHORT_TTL.toMillis());
        }
    }

    @Scenario
    default void deletedKeyIsReportedOnceAndNotRecreated(Scene s) throws Exception {
        AtomicInteger early = new AtomicInteger();
        AtomicInteger late = new AtomicInteger();
        Lease lease = s.a.lock(s.name).ttl(SHORT_TTL).acquire();
        lease.onLost(() -> {
            throw new IllegalStateException("a callback that fails must not silence the next");
        });
        lease.onLost(early::incrementAndGet);
        s.store.delete(s.key);
        until("onLost has fired", () -> early.get() > 0);
        assertThat(lease.isHeld()).isFalse();
        lease.onLost(late::incrementAndGet);
        until("a callback added after the loss has fired", () -> late.get() > 0);

        assertThatExceptionOfType(LockLostException.class).isThrownBy(lease::close);
        lease.close();
        throughout(MOMENT, () -> assertThat(List.of(early.get(), late.get())).containsOnly(1));
        assertThat(s.value()).isNull();
    }

    @Scenario
    default void releaseIsNoLoss(Scene s) throws Exception {
        AtomicBoolean lost = new AtomicBoolean();
        s.a.lock(s.name).ttl(SHORT_TTL).run(lease -> lease.onLost(() -> lost.set(true)));
        throughout(SHORT_TTL.plus(MOMENT), () -> assertThat(lost).isFalse());
    }

    @Scenario
    default void lossThatOnlyTheReleaseFindsIsStillThrown(Scene s) {
        LockLostException lost =
                catchThrowableOfType(LockLostException.class, () -> s.a.run(s.name, lease -> s.store.delete(s.key)));
        assertThat(lost).hasMessageContaining(s.name);
        assertThat(lost.lockName()).isEqualTo(s.name);
        assertThat(lost.workCompleted()).isTrue();
    }

    @Scenario
    default void workThatEnsureHeldCutShortIsNotCompleted(Scene s) {
        LockLostException lost = catchThrowableOfType(
                LockLostException.class,
                () -> s.a.lock(s.name).ttl(SHORT_TTL).run(lease -> {
                    s.store.delete(s.key);
                    until("the loss is noticed", () -> !lease.isHeld());
                    lease.ensureHeld();
                }));
        assertThat(lost.workCompleted()).isFalse();
    }

    @Scenario
    default void callbacksExceptionLeadsAndTheLossIsSuppressed(Scene s) {
        IOException thrown = new IOException("the real error");
        assertThatThrownBy(() -> s.a.run(s.name, lease -> {
                    s.store.delete(s.key);
                    throw thrown;
                }))
                .isSameAs(thrown);
        assertThat(thrown.getSuppressed())
                .singleElement()
                .isInstanceOfSatisfying(
                        LockLostException.class,
                        lost -> assertThat(lost.workCompleted()).isFalse());
    }

    @Scenario
    default void holdAtMostFreesAHungHoldersLock(Scene s) {
        long start = System.nanoTime();
        Lease hung = s.a.lock(s.name).holdAtMost(SHORT_TTL).acquire();
        try (Lease next = s.b.acquire(s.name)) {
            assertThat(hung.isHeld()).isFalse();
            assertThat(since(start)).isGreaterThan(SHORT_TTL.minusMillis(100));
        }
        assertThatExceptionOfType(LockLostException.class).isThrownBy(hung::close);
    }

    @Scenario
    default void interruptOnLossStopsTheCallbackAndLeavesNoFlag(Scene s) {
        RedisLock lock = s.a.lock(s.name).ttl(SHORT_TTL).interruptOnLoss(true);
        assertThatExceptionOfType(LockLostException.class)
                .isThrownBy(() -> lock.run(lease -> {
                    s.store.delete(s.key);
                    assertThatExceptionOfType(InterruptedException.class)
                            .isThrownBy(() -> Thread.sleep(PATIENCE.toMillis()));
                }));
        assertThat(Thread.interrupted()).isFalse();
    }

    @Scenario
    default void lossInterruptsNeitherByDefaultNorAHandle(Scene s) throws Exception {
        RedisLock lock = s.a.lock(s.name).holdAtMost(SHORT_TTL);
        Lease handle = s.a.lock(s.name + "handle")
                .holdAtMost(SHORT_TTL)
                .interruptOnLoss(true)
                .acquire();
        assertThatExceptionOfType(LockLostException.class)
                .isThrownBy(() ->
                        lock.run(lease -> Thread.sleep(SHORT_TTL.plus(MOMENT).toMillis())));
        assertThatExceptionOfType(LockLostException.class).isThrownBy(handle::close);
        assertThat(Thread.interrupted()).isFalse();
    }
}
