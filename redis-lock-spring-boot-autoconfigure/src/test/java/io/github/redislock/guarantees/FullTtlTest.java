package io.github.redislock.guarantees;

import static io.github.redislock.contract.Waits.PATIENCE;
import static io.github.redislock.contract.Waits.eventually;
import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.since;
import static io.github.redislock.contract.Waits.throughout;
import static io.github.redislock.contract.Waits.until;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.Lease;
import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.contract.Scenario;
import io.github.redislock.contract.Task;
import io.github.redislock.reactor.ReactorLocks;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** A lock lasts in Redis as long as its options say, however it was obtained. */
class FullTtlTest extends OwnServer {

    @Scenario
    void workThatWaitedBeginsWithTheFullTtl() throws Exception {
        List<RedisLockTemplate> instances =
                Stream.generate(this::direct).limit(4).toList();
        Task.race(4, 30, thread -> {
            RedisLockTemplate locks = instances.get(thread);
            RedisLock lock =
                    thread == 0 ? locks.lock(NAME).fenced() : locks.lock(NAME).autoRenew(thread != 1);
            lock.ttl(ofMinutes(10)).waitUpTo(PATIENCE).run(lease -> {
                assertThat(lease.remaining()).isGreaterThan(ofMinutes(9));
                assertThat(pttl(KEY)).isGreaterThan(540_000);
            });
        });
    }

    @Scenario
    void lockThatWasWaitedForSurvivesAPauseAsItsWorkBegins() throws Exception {
        RedisLockTemplate holder = direct();
        Lease held = holder.acquire(NAME);
        Future<Boolean> work = overLink().lock(NAME).executeAsync(lease -> {
            link.freeze();
            try {
                // Longer than a place, and than a command timeout.
                return completedFuture(
                        holder.lock(NAME).waitUpTo(ofMillis(2500)).tryAcquire().isEmpty() && lease.isHeld());
            } finally {
                link.resume();
            }
        });
        awaitQueued(holder, 1);
        held.close();
        assertThat(result(work)).isTrue();
    }

    @Scenario
    void lockAllBeginsWithAFullFixedTtlOnTheNamesThatItTookFirst() throws Exception {
        RedisLockTemplate holder = direct();
        Lease held = holder.acquire(NAME);
        Future<Long> left = direct().lockAll(List.of("a", NAME))
                .ttl(ofSeconds(20))
                .autoRenew(false)
                .waitUpTo(PATIENCE)
                .executeAsync(lease -> completedFuture(pttl("lock:a")));
        awaitQueued(holder, 1);
        until("the first name has aged", () -> pttl("lock:a") < 17_000);
        held.close();
        assertThat(result(left)).isGreaterThan(17_500);
    }

    @Scenario
    void deadHolderBlocksNoLongerThanItsHoldAtMost() {
        RedisLockTemplate other = direct();
        RedisLockTemplate dying = overLink();
        List<Lease> leases = Stream.of(dying.lock("0"), dying.readLock("1"), dying.lockAll(List.of("2", "3")))
                .map(lock -> lock.holdAtMost(ofSeconds(2)).acquire())
                .toList();
        link.freeze();
        IntStream.range(0, 4).forEach(i -> assertThat(pttl("lock:" + i)).isLessThan(2300));
        other.lockAll(List.of("0", "1", "2", "3"))
                .run(next -> assertThat(leases).noneMatch(Lease::isHeld));
    }

    @Scenario
    void renewalDoesNotCarryAKeyPastHoldAtMost() throws Exception {
        Lease lease =
                direct().lock(NAME).ttl(ofSeconds(3)).holdAtMost(ofSeconds(4)).acquire();
        long start = System.nanoTime();
        throughout(ofMillis(3200), () -> {
            long elapsed = since(start).toMillis();
            assertThat(elapsed + pttl(KEY)).isLessThan(4900);
        });
        assertThat(lease.remaining()).isLessThan(ofSeconds(1));
    }

    @Scenario
    void cancelAtTheMomentOfTheGrantLeavesNoMinimumHold() {
        RedisLockTemplate locks = direct();
        for (int i = 0; i < 3000; i++) {
            String name = NAME + i;
            CompletableFuture<Lease> call =
                    locks.lock(name).holdAtLeast(ofMinutes(10)).acquireAsync();
            for (long start = System.nanoTime(); System.nanoTime() - start < i % 100 * 5000L && !call.isDone(); ) {
                Thread.onSpinWait();
            }
            if (!call.cancel(false)) {
                call.join().close();
                redis.command("DEL", "lock:" + name);
            }
        }
        awaitNoKeys();
    }

    @Scenario
    void cancelledMonoWhoseWorkNeverRanLeavesNoMinimumHold() {
        RedisLockTemplate locks = direct();
        Set<String> worked = ConcurrentHashMap.newKeySet();
        for (int i = 0; i < 3000; i++) {
            String name = NAME + i;
            Disposable call = ReactorLocks.mono(
                            locks.lock(name).holdAtLeast(ofMinutes(10)), lease -> Mono.just(worked.add("lock:" + name)))
                    .subscribe();
            for (long start = System.nanoTime(); System.nanoTime() - start < i % 100 * 5000L; ) {
                Thread.onSpinWait();
            }
            call.dispose();
        }
        eventually(() -> assertThat((List<?>) redis.command("KEYS", "*")).allMatch(worked::contains));
    }
}
