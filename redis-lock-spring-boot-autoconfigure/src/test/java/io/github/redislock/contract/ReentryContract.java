package io.github.redislock.contract;

import static io.github.redislock.contract.Scene.SHORT_TTL;
import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.until;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.fail;

import io.github.redislock.Lease;
import io.github.redislock.LockBusyException;
import io.github.redislock.LockLostException;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/** Scopes re-enter, and handles do not. */
interface ReentryContract {

    @Scenario
    default void nestedScopeSharesTheOuterHold(Scene s) {
        s.a.run(s.name, outer -> {
            String value = s.value();
            String seen = s.a.execute(s.name, inner -> s.value());
            assertThat(seen).isEqualTo(value);
            assertThat(s.a.lock(s.name).tryRun(Lease::ensureHeld)).isTrue();
            assertThat(outer.isHeld()).isTrue();
            assertThat(s.value()).isEqualTo(value);
        });
        assertThat(s.value()).isNull();
    }

    @Scenario
    default void nestedScopeThatThrowsOrClosesKeepsTheOuterHold(Scene s) {
        s.a.run(s.name, outer -> {
            assertThatExceptionOfType(IOException.class)
                    .isThrownBy(() -> s.a.run(s.name, inner -> {
                        throw new IOException();
                    }));
            s.a.run(s.name, Lease::close);
            assertThat(outer.isHeld()).isTrue();
            assertThat(s.value()).isNotNull();
        });
    }

    @Scenario
    default void nestedScopeKeepsTheOuterOptions(Scene s) {
        s.a.run(
                s.name,
                outer -> s.a.lock(s.name)
                        .ttl(ofMinutes(5))
                        .holdAtLeast(ofMinutes(5))
                        .run(inner -> assertThat(s.pttl()).isLessThanOrEqualTo(30_000)));
        assertThat(s.value()).isNull();
    }

    @Scenario
    default void scopeWhoseLeaseWasClosedEarlyIsNotReentered(Scene s) {
        s.a.run(s.name, outer -> {
            outer.close();
            assertThat(s.value()).isNull();
            s.a.run(s.name, inner -> assertThat(s.value()).isNotNull());
        });
    }

    @Scenario
    default void lostScopeRunsNoNestedWork(Scene s) {
        AtomicBoolean ran = new AtomicBoolean();
        assertThatExceptionOfType(LockLostException.class)
                .isThrownBy(() -> s.a.lock(s.name).ttl(SHORT_TTL).run(outer -> {
                    s.store.delete(s.key);
                    until("the loss is noticed", () -> !outer.isHeld());
                    s.a.run(s.name, inner -> ran.set(true));
                }));
        assertThat(ran).isFalse();
    }

    @Scenario
    default void scopeBelongsToItsThreadAndInstance(Scene s) throws Exception {
        s.a.run(s.name, outer -> {
            assertThat(result(Task.start(() -> s.a.lock(s.name).tryRun(other -> {}))))
                    .isFalse();
            assertThat(s.b.lock(s.name).tryRun(other -> {})).isFalse();
        });
    }

    @Scenario
    default void handleNeverReenters(Scene s) {
        s.a.run(s.name, scope -> assertThat(s.a.tryAcquire(s.name)).isEmpty());
        try (Lease handle = s.a.acquire(s.name)) {
            assertThat(s.a.tryAcquire(s.name)).isEmpty();
            assertThat(s.a.lock(s.name).tryRun(scope -> {})).isFalse();
        }
    }

    @Scenario
    default void busyErrorSaysWhenTheHolderIsThisVeryThread(Scene s) {
        try (Lease handle = s.a.acquire(s.name)) {
            assertThatExceptionOfType(LockBusyException.class)
                    .isThrownBy(() -> s.a.lock(s.name).waitUpTo(Duration.ZERO).acquire())
                    .withMessageMatching("(?is).*this (very |same )?thread.*");
        }
    }

    @Scenario
    default void lossThatCutsTheOuterWorkShortIsNotCalledCompleted(Scene s) {
        LockLostException lost = catchThrowableOfType(
                LockLostException.class,
                () -> s.a.lock(s.name).ttl(SHORT_TTL).run(outer -> {
                    s.a.run(s.name, inner -> {
                        s.store.delete(s.key);
                        until("the loss is noticed", () -> !inner.isHeld());
                    });
                    fail("went on unlocked");
                }));
        assertThat(lost.workCompleted()).isFalse();
    }
}
