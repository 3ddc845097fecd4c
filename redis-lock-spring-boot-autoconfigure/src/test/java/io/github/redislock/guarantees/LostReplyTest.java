package io.github.redislock.guarantees;

import static io.github.redislock.contract.Scene.SHORT_TTL;
import static io.github.redislock.contract.Waits.PATIENCE;
import static io.github.redislock.contract.Waits.failure;
import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.since;
import static io.github.redislock.contract.Waits.throughout;
import static io.github.redislock.contract.Waits.until;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.Lease;
import io.github.redislock.LockInterruptedException;
import io.github.redislock.LockUnavailableException;
import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockSettings;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.contract.Scenario;
import io.github.redislock.contract.Task;
import io.github.redislock.deployment.Client;
import io.github.redislock.internal.front.Engine;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** Requests and replies that are lost or late leave no orphan, and do not fail finished work. */
class LostReplyTest extends OwnServer {

    @Scenario
    void acquireWhoseReplyIsLostStillSucceeds() throws Exception {
        RedisLockTemplate locks = overLink();
        for (RedisLock lock : List.of(locks.lock(NAME), locks.lock(NAME).fenced(), locks.semaphore(NAME, 1))) {
            // Loads the script, so that the request below is run and not answered with NOSCRIPT.
            lock.run(lease -> {});
            link.holdReplies();
            Task<Lease> caller = Task.start(lock::acquire);
            until("Redis has run the acquire", () -> value() != null);
            link.cut();
            link.resume();
            result(caller).close();
            assertThat(value()).isNull();
        }
    }

    @Scenario
    void interruptedAcquiresLeaveNoOrphans() throws Exception {
        RedisLockTemplate locks = overLink(settings().commandTimeout(PATIENCE));
        for (int round = 0; round < 20; round++) {
            link.holdReplies();
            List<Task<Lease>> callers = IntStream.range(0, 50)
                    .mapToObj(i -> Task.start(() -> locks.acquire(NAME + i)))
                    .toList();
            // Jedis sends the others only once the first has been answered.
            until("Redis has run the acquires", () -> keyCount() >= (client() == Client.JEDIS ? 1 : 50));
            until("all wait", () -> Engine.monitorOf(locks).waiters() == 50);
            callers.forEach(Task::interrupt);
            callers.forEach(caller -> assertThat(failure(caller)).isInstanceOf(LockInterruptedException.class));
            link.resume();
            awaitNoKeys();
        }
        assertThat(Engine.monitorOf(locks).leasesHeld()).isZero();
    }

    @Scenario
    void timedOutAcquiresLeaveNoOrphans() {
        RedisLockTemplate locks = overLink();
        link.holdReplies();
        List<CompletableFuture<Lease>> callers = IntStream.range(0, 1000)
                .mapToObj(i -> locks.lock(NAME + i).waitUpTo(Duration.ZERO).acquireAsync())
                .toList();
        until("Redis has run an acquire", () -> keyCount() > 0);
        callers.forEach(caller -> assertThat(failure(caller)).isInstanceOf(LockUnavailableException.class));
        link.resume();
        awaitNoKeys();
        assertThat(Engine.monitorOf(locks).leasesHeld()).isZero();
    }

    @Scenario
    void grantThatCrossesACancelIsPassedOn() throws Exception {
        RedisLockTemplate locks = direct();
        RedisLockTemplate quitter = overLink();
        Lease held = locks.acquire(NAME);
        Future<Lease> cancelled = quitter.lock(NAME).acquireAsync();
        awaitQueued(locks, 1);
        link.holdReplies();
        held.close();
        assertThat(value()).as("the grant").isNotNull();
        assertThat(cancelled.cancel(true)).isTrue();
        link.resume();
        awaitNoKeys();
        assertThat(Engine.monitorOf(quitter).leasesHeld()).isZero();
    }

    @Scenario
    void finishedWorkStandsWhenRedisIsDownAtTheRelease() {
        RedisLockTemplate locks = overLink();
        String outcome = locks.execute(NAME, lease -> {
            link.refuse(true);
            link.cut();
            return "done";
        });
        assertThat(outcome).isEqualTo("done");
        assertThat(value()).isNotNull();
        assertThat(Engine.monitorOf(locks).leasesHeld()).isZero();
        link.refuse(false);
        awaitNoKeys();
        locks.run(NAME, Lease::ensureHeld);
    }

    @Scenario
    void releaseReturnsWithinACommandTimeoutOnAFrozenLink() {
        Lease lease = overLink().acquire(NAME);
        link.freeze();
        long start = System.nanoTime();
        lease.close();
        assertThat(since(start))
                .isLessThan(RedisLockSettings.defaults().commandTimeout().plus(SLACK));
        link.cut();
        link.resume();
        awaitNoKeys();
    }

    @Scenario
    void releaseWhoseReplyIsLostIsNoLossAndHarmsNoSuccessor() throws Exception {
        RedisLockTemplate locks = overLink();
        RedisLockTemplate other = direct();
        Lease lease = locks.acquire(NAME);
        link.holdReplies();
        Task<Object> closing = Task.start(Executors.callable(lease::close));
        until("Redis has run the release", () -> value() == null);
        try (Lease successor = other.acquire(NAME)) {
            String value = value();
            link.cut();
            link.resume();
            result(closing);
            warm(locks);
            throughout(ofSeconds(1), () -> assertThat(value()).isEqualTo(value));
        }
    }

    @Scenario
    void lockWhoseReleaseNeverArrivesIsNotRenewed() {
        RedisLockTemplate other = direct();
        overLink().lock(NAME).ttl(SHORT_TTL).run(lease -> {
            link.refuse(true);
            link.cut();
        });
        other.run(NAME, Lease::ensureHeld);
    }

    @Scenario
    void holdAtLeastSurvivesAReleaseThatIsRetried() throws Exception {
        RedisLockTemplate locks = overLink();
        locks.lock(NAME).holdAtLeast(ofMinutes(10)).run(lease -> {
            link.refuse(true);
            link.cut();
        });
        link.refuse(false);
        warm(locks);
        throughout(ofSeconds(1), () -> assertThat(pttl(KEY)).isGreaterThan(500_000));
    }
}
