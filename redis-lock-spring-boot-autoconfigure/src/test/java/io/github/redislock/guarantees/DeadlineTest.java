package io.github.redislock.guarantees;

import static io.github.redislock.contract.Scene.MOMENT;
import static io.github.redislock.contract.Scene.SHORT_TTL;
import static io.github.redislock.contract.Waits.PATIENCE;
import static io.github.redislock.contract.Waits.failure;
import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.since;
import static io.github.redislock.contract.Waits.throughout;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.fail;

import io.github.redislock.Lease;
import io.github.redislock.LockUnavailableException;
import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.contract.Scenario;
import io.github.redislock.contract.Task;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.locks.Lock;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** A call ends within its wait plus one command timeout, and an outage is never reported as busy. */
class DeadlineTest extends OwnServer {

    private static final Duration WAIT = ofMillis(200);

    /** Longer than the slack, so that a call that waits for two of them fails the test. */
    private static final Duration COMMAND_TIMEOUT = ofMillis(2500);

    @Scenario
    void everyFormIsUnavailableInTimeWhileRedisIsFrozen() throws Exception {
        RedisLockTemplate locks = direct(settings().commandTimeout(COMMAND_TIMEOUT));
        redis.freeze();
        assertEveryFormIsUnavailableInTime(locks);
        redis.thaw();
        awaitNoKeys();
    }

    @Scenario
    void deadlineCoversConnecting() throws Exception {
        direct();
        link.freeze();
        assertEveryFormIsUnavailableInTime(cold(link.port(), settings().commandTimeout(COMMAND_TIMEOUT)));
    }

    @Scenario
    void templateStartsWhileRedisIsDownAndWorksOnceItIsUp() throws Exception {
        redis.kill();
        RedisLockTemplate locks = cold(redis.port(), settings());
        assertEveryFormIsUnavailableInTime(locks);
        redis.restart();
        locks.run(NAME, lease -> assertThat(value()).isNotNull());
    }

    @Scenario
    void waitersInLineShareOneDeadlineAndAreNotToldBusy() throws Exception {
        RedisLock lock =
                direct(settings().commandTimeout(COMMAND_TIMEOUT)).lock(NAME).waitUpTo(WAIT);
        redis.freeze();
        Task.race(10, 1, thread -> assertUnavailableInTime(lock::tryAcquire));
    }

    @Scenario
    void outageThatBeginsDuringTheWaitIsNotReportedAsBusy() {
        RedisLockTemplate holder = direct();
        RedisLockTemplate waiter = overLink();
        try (Lease held = holder.acquire(NAME)) {
            Future<Lease> waiting = waiter.lock(NAME).waitUpTo(ofSeconds(3)).acquireAsync();
            awaitQueued(holder, 1);
            link.refuse(true);
            link.cut();
            assertThat(failure(waiting)).isInstanceOf(LockUnavailableException.class);
        }
    }

    @Scenario
    void restartWithinTheWaitGoesUnnoticed() throws Exception {
        RedisLockTemplate locks = direct();
        redis.kill();
        Future<Lease> waiting = locks.lock(NAME).waitUpTo(PATIENCE).acquireAsync();
        Task<String> javaLock = Task.start(() -> {
            Lock lock = locks.lock("other").waitUpTo(Duration.ZERO).asJavaLock();
            lock.lock();
            try {
                return (String) redis.command("GET", "lock:other");
            } finally {
                lock.unlock();
            }
        });
        throughout(MOMENT, () -> assertThat(waiting).isNotDone());
        redis.restart();
        try (Lease lease = result(waiting)) {
            assertThat(value()).isNotNull();
        }
        assertThat(result(javaLock)).isNotNull();
    }

    @Scenario
    void lockingResumesAfterTheSocketGoesHalfOpen() {
        RedisLockTemplate locks = overLink();
        Lease held = locks.acquire("held");
        link.blackholeExisting();
        locks.lock(NAME).waitUpTo(PATIENCE).run(lease -> assertThat(value()).isNotNull());
        held.close();
        awaitNoKeys();
    }

    @Scenario
    void fullRedisRefusesNewLocksButRenewsAndReleases() throws Exception {
        RedisLockTemplate locks = direct();
        Lease held = locks.lock("held").ttl(SHORT_TTL).acquire();
        Lease reader = locks.readLock("read").ttl(SHORT_TTL).acquire();
        redis.command("CONFIG", "SET", "maxmemory", "1");
        assertThatExceptionOfType(LockUnavailableException.class)
                .isThrownBy(locks.lock(NAME).waitUpTo(Duration.ZERO)::acquire)
                .withStackTraceContaining("OOM");
        throughout(
                SHORT_TTL.plus(MOMENT), () -> assertThat(List.of(held, reader)).allMatch(Lease::isHeld));
        held.close();
        reader.close();
        assertThat(keyCount()).isZero();
    }

    @Scenario
    void readersOnASlowLinkAreNotBusyBecauseOfEachOther() throws Exception {
        RedisLock read = overLink(settings().handOff(false)).readLock(NAME);
        read.run(lease -> {});
        link.delay(ofMillis(50));
        Task.race(100, 1, thread -> assertThat(read.tryRun(lease -> {})).isTrue());
    }

    @Scenario
    void fencedCallOutwaitsAnOutageBetweenItsGrantAndItsToken() throws Exception {
        RedisLockTemplate locks = overLink(settings().maxTurn(ofSeconds(5)).commandTimeout(ofMillis(500)));
        Lease first = locks.acquire(NAME);
        Future<Lease> second = locks.lock(NAME).fenced().waitUpTo(PATIENCE).acquireAsync();
        link.refuse(true);
        link.cut();
        first.close();
        Thread.sleep(1000);
        link.refuse(false);
        result(second).close();
    }

    private static void assertEveryFormIsUnavailableInTime(RedisLockTemplate locks) throws Exception {
        List<ThrowingCallable> forms = List.of(
                locks.lock("a").waitUpTo(WAIT)::acquire,
                locks.lock("b")::tryAcquire,
                () -> locks.lock("c").tryRun(lease -> fail("ran unlocked")),
                () -> {
                    throw failure(locks.lock("d").waitUpTo(WAIT).acquireAsync());
                },
                locks.lock("e").fenced().waitUpTo(WAIT)::acquire,
                locks.readLock("f").waitUpTo(WAIT)::acquire,
                locks.semaphore("g", 2).waitUpTo(WAIT)::acquire,
                locks.lockAll(List.of("h", "i", "j")).waitUpTo(WAIT)::acquire,
                locks.lock("k").asJavaLock()::tryLock,
                () -> locks.tryLock("l", "id", MOMENT),
                () -> locks.unlock("m", "id"),
                () -> locks.holder("o"),
                () -> locks.revoke("p", "token"));
        Task.race(forms.size(), 1, form -> assertUnavailableInTime(forms.get(form)));
    }

    private static void assertUnavailableInTime(ThrowingCallable call) {
        long start = System.nanoTime();
        assertThatExceptionOfType(LockUnavailableException.class).isThrownBy(call);
        assertThat(since(start)).isLessThan(WAIT.plus(COMMAND_TIMEOUT).plus(SLACK));
    }
}
