package io.github.redislock.guarantees;

import static io.github.redislock.contract.Scene.MOMENT;
import static io.github.redislock.contract.Scene.SHORT_TTL;
import static io.github.redislock.contract.Waits.PATIENCE;
import static io.github.redislock.contract.Waits.eventually;
import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.since;
import static io.github.redislock.contract.Waits.throughout;
import static io.github.redislock.contract.Waits.until;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.fail;

import io.github.redislock.Candidacy;
import io.github.redislock.Lease;
import io.github.redislock.LockLostException;
import io.github.redislock.LockUnavailableException;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.contract.Candidate;
import io.github.redislock.contract.Scenario;
import io.github.redislock.contract.Task;
import io.github.redislock.internal.front.Engine;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** A holder stops believing in its lock before anyone else gets it, and no sooner than it must. */
class OneHolderTest extends OwnServer {

    @Scenario
    void holderThatIsCutOffKnowsBeforeItsSuccessorBegins() throws Exception {
        RedisLockTemplate locks = overLink();
        RedisLockTemplate other = direct(settings().retryInterval(ofMillis(5)));
        AtomicInteger losses = new AtomicInteger();
        List<Lease> leases = Stream.of(locks.lock("0"), locks.readLock("1"), locks.semaphore("2", 1))
                .map(lock -> lock.ttl(SHORT_TTL).acquire())
                .toList();
        leases.forEach(lease -> lease.onLost(losses::incrementAndGet));
        link.freeze();
        Task.race(
                3,
                1,
                i -> other.run(
                        Integer.toString(i),
                        next -> assertThat(leases.get(i).isHeld()).isFalse()));
        until("onLost has fired with no word from Redis", () -> losses.get() == 3);

        link.resume();
        warm(locks);
        throughout(MOMENT, () -> assertThat(leases).noneMatch(Lease::isHeld));
        leases.forEach(
                lease -> assertThatExceptionOfType(LockLostException.class).isThrownBy(lease::close));
        assertThat(losses).hasValue(3);
    }

    @Scenario
    void leaseIsCountedFromTheRequestAndNotFromTheReply() {
        RedisLockTemplate locks = overLink();
        RedisLockTemplate other = direct(settings().retryInterval(ofMillis(5)));
        link.delay(ofMillis(700));
        Lease slow = locks.lock(NAME).ttl(ofSeconds(2)).autoRenew(false).acquire();
        other.run(NAME, next -> assertThat(slow.isHeld()).isFalse());
    }

    @Scenario
    void replyThatComesAfterTheTtlStartsNoWork() {
        RedisLockTemplate locks = overLink();
        link.delay(ofMillis(500));
        assertThatExceptionOfType(LockUnavailableException.class)
                .isThrownBy(() -> locks.lock(NAME)
                        .ttl(ofMillis(200))
                        .waitUpTo(Duration.ZERO)
                        .run(lease -> fail("ran unlocked")));
    }

    @Scenario
    void grantThatArrivesAfterItExpiredStartsNoLease() throws Exception {
        RedisLockTemplate locks = direct();
        RedisLockTemplate late = overLink(settings().commandTimeout(PATIENCE));
        Lease first = locks.acquire(NAME);
        Future<Lease> waiter = late.lock(NAME).waitUpTo(PATIENCE).acquireAsync();
        awaitQueued(locks, 1);
        link.freeze();
        // A waiter that has only just shown itself alive would get the full ttl.
        Thread.sleep(200);
        first.close();
        try (Lease second = locks.acquire(NAME)) {
            link.resume();
            throughout(MOMENT, () -> assertThat(waiter).isNotDone());
        }
        result(waiter).close();
    }

    @Scenario
    void renewalThatTimesOutIsRetried() throws Exception {
        RedisLockTemplate locks = overLink(settings().commandTimeout(ofMillis(500)));
        Lease lease = locks.lock(NAME).ttl(ofSeconds(4)).acquire();
        long start = System.nanoTime();
        link.freeze();
        until("a renewal has failed", () -> Engine.monitorOf(locks).renewalFailures() > 0);
        link.cut();
        link.resume();
        throughout(ofMillis(4200).minus(since(start)), () -> assertThat(value()).isNotNull());
        assertThat(lease.isHeld()).isTrue();
        lease.close();
    }

    @Scenario
    void restartThatLosesTheKeyIsALossAndTokensStillRise() {
        RedisLockTemplate locks = direct();
        Lease before = locks.lock(NAME).ttl(SHORT_TTL).fenced().acquire();
        redis.restart();
        long after = locks.execute(NAME, Lease::fencingToken);
        assertThat(after).isGreaterThan(before.fencingToken());
        assertThatExceptionOfType(LockLostException.class).isThrownBy(before::close);
    }

    @Scenario
    void leaderThatIsCutOffIsDeposedFirstAndStandsAgain() {
        List<String> history = new CopyOnWriteArrayList<>();
        RedisLockTemplate other = direct(settings().retryInterval(ofMillis(5)));
        Candidacy first = overLink().lock(NAME).ttl(ofSeconds(3)).elect(new Candidate("a", history));
        until("a leads", first::isLeader);
        try (Candidacy second = other.lock(NAME).elect(new Candidate("b", history))) {
            link.freeze();
            eventually(() -> assertThat(history).containsExactly("a elected", "a deposed", "b elected"));
            link.resume();
        }
        eventually(() -> assertThat(history).endsWith("b deposed", "a elected"));
    }

    @Scenario
    void settingsThatCapOtherLocksDoNotEndALeadersTerm() throws Exception {
        List<String> history = new CopyOnWriteArrayList<>();
        RedisLockTemplate locks =
                direct(settings().ttl(SHORT_TTL).autoRenew(false).holdAtMost(SHORT_TTL));
        try (Candidacy candidacy = locks.lock(NAME).elect(new Candidate("a", history))) {
            until("a is elected", () -> !history.isEmpty());
            throughout(SHORT_TTL.plus(MOMENT), () -> assertThat(history).containsExactly("a elected"));
        }
    }
}
