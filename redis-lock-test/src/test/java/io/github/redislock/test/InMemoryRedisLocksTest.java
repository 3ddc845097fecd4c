package io.github.redislock.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.redislock.Lease;
import io.github.redislock.LockHolder;
import io.github.redislock.LockLostException;
import io.github.redislock.LockUnavailableException;
import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockSettings;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class InMemoryRedisLocksTest {
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final InMemoryRedisLocks locks = new InMemoryRedisLocks(RedisLockSettings.builder()
            .retryInterval(Duration.ofMinutes(1))
            .shutdownTimeout(Duration.ZERO)
            .build());
    private int counter;

    @AfterEach
    void close() {
        locks.close();
    }

    @Test
    void aLeaseCanBeAskedAndExtendedButNotRevived() {
        Lease lease =
                locks.lock("edit").ttl(Duration.ofMinutes(1)).autoRenew(false).acquire();
        assertThat(lease.remaining()).isPositive().isLessThanOrEqualTo(Duration.ofMinutes(1));

        lease.extend(Duration.ofHours(1));
        assertThat(lease.remaining()).isGreaterThan(Duration.ofMinutes(50));
        locks.run("scope", own -> assertThat(locks.currentLease("scope")).containsSame(own));

        locks.lose("edit");
        assertThatThrownBy(() -> lease.extend(Duration.ofHours(1))).isInstanceOf(LockLostException.class);
        assertThat(lease.remaining()).isZero();
    }

    @Test
    void theBarePairIsRenewedOnlyByItsOwner() {
        assertThat(locks.renew("draft", "mine", PATIENCE)).isFalse();
        assertThat(locks.tryLock("draft", "mine", PATIENCE)).isTrue();

        assertThat(locks.renew("draft", "other", Duration.ofHours(1))).isFalse();
        assertThat(locks.renew("draft", "mine", Duration.ofHours(1))).isTrue();
        assertThat(locks.holder("draft").flatMap(LockHolder::ttl).orElseThrow()).isGreaterThan(PATIENCE);
    }

    @Test
    void severalPermitsAreTakenAllOrNone() {
        RedisLock pool = locks.semaphore("pool", 3);
        try (Lease two = pool.weight(2).acquire()) {
            assertThat(pool.weight(2).tryAcquire()).isEmpty();
            pool.acquire().close();
        }
        pool.weight(3).acquire().close();
    }

    @Test
    void threadsExcludeEachOther() {
        CompletableFuture<?>[] all = IntStream.range(0, 2000)
                .mapToObj(i -> locks.lock("counter").executeAsync(lease -> {
                    int seen = counter;
                    LockSupport.parkNanos(1);
                    counter = seen + 1;
                    return CompletableFuture.completedFuture(seen);
                }))
                .toArray(CompletableFuture<?>[]::new);

        assertThat(CompletableFuture.allOf(all)).succeedsWithin(PATIENCE);
        assertThat(counter).isEqualTo(2000);
    }

    @Test
    void tellsWhichNamesWereTaken() {
        locks.run(
                "b",
                outer ->
                        locks.run("b", inner -> locks.lockAll(List.of("c", "a")).run(lease -> {})));
        locks.run("b", lease -> {});

        assertThat(locks.taken()).containsExactly("b", "a", "c", "b");
        assertThat(locks.holder("b")).isEmpty();
    }

    @Test
    void playsHeldElsewhere() {
        locks.holdElsewhere("a");
        CompletableFuture<Lease> waiter = locks.lock("a").acquireAsync();

        assertThat(locks.tryAcquire("a")).isEmpty();
        assertThat(locks.holder("a")).isPresent();
        assertThat(waiter).isNotDone();
        locks.releaseElsewhere("a");
        assertThat(waiter).succeedsWithin(PATIENCE);
    }

    @Test
    void playsAPlainOrAMappedName() {
        locks.setNameMapper(name -> "acme:" + name);

        locks.holdElsewhere("a");
        locks.holdElsewhere("acme:b");

        assertThat(locks.tryAcquire("a")).isEmpty();
        assertThat(locks.lock("a").unmapped().tryAcquire()).isEmpty();
        assertThat(locks.tryAcquire("b")).isEmpty();
        locks.releaseElsewhere("a");
        assertThat(locks.tryAcquire("a")).isPresent();
    }

    @Test
    void playsLost() {
        CompletableFuture<Boolean> told = new CompletableFuture<>();
        Lease lease = locks.acquire("a");
        lease.onLost(() -> told.complete(true));

        locks.lose("a");

        assertThat(lease.isHeld()).isFalse();
        assertThat(told).succeedsWithin(PATIENCE);
        assertThatExceptionOfType(LockLostException.class).isThrownBy(lease::close);
        assertThat(locks.tryAcquire("a")).isPresent();
    }

    @Test
    void playsALossThatShowsAtTheRelease() {
        locks.loseNext("a");

        assertThatExceptionOfType(LockLostException.class)
                .isThrownBy(() -> locks.run("a", lease -> counter++))
                .matches(LockLostException::workCompleted);
        locks.run("a", lease -> counter++);
        assertThat(counter).isEqualTo(2);
    }

    @Test
    void playsUnavailableUntilReset() {
        locks.run("before", lease -> {});
        locks.unavailable(true);

        assertThatExceptionOfType(LockUnavailableException.class).isThrownBy(() -> locks.acquire("a"));
        locks.reset();
        assertThat(locks.tryAcquire("a")).isPresent();
        assertThat(locks.taken()).containsExactly("a");
    }

    @Test
    void knowsTheOtherKindsOfLock() {
        try (Lease first = locks.semaphore("s", 2).acquire();
                Lease second = locks.semaphore("s", 2).acquire();
                Lease reader = locks.readLock("r").acquire()) {
            assertThat(locks.semaphore("s", 2).tryAcquire()).isEmpty();
            assertThat(locks.tryAcquire("r")).isEmpty();
            assertThat(locks.readLock("r").tryRun(lease -> {})).isTrue();
            assertThat(locks.holder("s").orElseThrow().holders()).isEqualTo(2);
        }
        RedisLock job = locks.lock("job").holdAtLeast(Duration.ofMinutes(1));
        assertThat(List.of(job.tryRun(lease -> {}), job.tryRun(lease -> {}))).containsExactly(true, false);
        assertThat(List.of(
                        locks.tryLock("t", "1", PATIENCE),
                        locks.tryLock("t", "1", PATIENCE),
                        locks.unlock("t", "2"),
                        locks.revoke("t", "1"),
                        locks.unlock("t", "1")))
                .containsExactly(true, false, false, true, false);
        long first = locks.execute("f", Lease::fencingToken);
        long second = locks.execute("f", Lease::fencingToken);
        assertThat(first).isLessThan(second);
    }
}
