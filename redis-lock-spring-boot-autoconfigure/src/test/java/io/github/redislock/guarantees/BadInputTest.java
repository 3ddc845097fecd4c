package io.github.redislock.guarantees;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockSettings;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.contract.Candidate;
import io.github.redislock.contract.Resources;
import io.github.redislock.fixtures.RedisServer;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Bad input is refused by name, before Redis is called: the Redis here never answers. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class BadInputTest {

    @AutoClose
    private final Resources resources = new Resources();

    private final RedisLockTemplate locks;
    private final RedisLock lock;

    BadInputTest() {
        RedisServer redis = resources.add(RedisServer.start());
        redis.freeze();
        locks = resources.add(
                new RedisLockTemplate(resources.add(new LettuceConnectionFactory(RedisServer.HOST, redis.port()))));
        lock = locks.lock("n");
    }

    @Test
    void everyEntryRefusesABadName() {
        List<Consumer<String>> entries = List.of(
                locks::lock,
                locks::readLock,
                locks::acquire,
                locks::tryAcquire,
                locks::holder,
                name -> locks.semaphore(name, 1),
                name -> locks.lockAll(Arrays.asList("good", name)),
                name -> locks.run(name, lease -> {}),
                name -> locks.execute(name, lease -> 1),
                name -> locks.revoke(name, "token"),
                name -> locks.tryLock(name, "id", ofSeconds(1)),
                name -> locks.unlock(name, "id"));
        for (String name :
                Arrays.asList(null, "", " \t\n", "\u3000", "x".repeat(4097), "锁".repeat(1366), "half \ud83d")) {
            entries.forEach(entry -> assertRefused("name", () -> entry.accept(name)));
        }
    }

    @Test
    void nameMayHaveExactlyFourKibibytes() {
        assertThat(locks.lock("x".repeat(4096))).isNotNull();
        assertThat(locks.lock("锁".repeat(1365) + "x")).isNotNull();
    }

    @Test
    void ttlMustBeFromATenthOfASecondToTenYears() {
        for (Duration ttl : Arrays.asList(
                null, Duration.ZERO, ofSeconds(-1), ofMillis(99), ofDays(4000), ChronoUnit.FOREVER.getDuration())) {
            assertRefused("ttl", () -> lock.ttl(ttl));
            assertRefused("ttl", () -> locks.tryLock("n", "id", ttl));
            assertRefused("redis-lock.ttl", () -> RedisLockSettings.builder().ttl(ttl));
        }
        assertThat(lock.ttl(ofMillis(100)).ttl(ofDays(3650))).isNotNull();
    }

    @Test
    void optionOutOfRangeIsRefusedByName() {
        for (Duration bad : Arrays.asList(null, ofMillis(-1))) {
            assertRefused("waitUpTo", () -> lock.waitUpTo(bad));
            assertRefused("retryInterval", () -> lock.retryInterval(bad));
            assertRefused("holdAtMost", () -> lock.holdAtMost(bad));
            assertRefused("holdAtLeast", () -> lock.holdAtLeast(bad));
        }
        assertRefused("retryInterval", () -> lock.retryInterval(Duration.ZERO));
        assertRefused("maxAttempts", () -> lock.maxAttempts(0));
        assertRefused("keyPrefix", () -> lock.keyPrefix(null));
    }

    @Test
    void settingOutOfRangeIsRefusedByItsProperty() {
        RedisLockSettings.Builder settings = RedisLockSettings.builder();
        assertRefused("redis-lock.key-prefix", () -> settings.keyPrefix(null));
        assertRefused("redis-lock.retry.timeout", () -> settings.retryTimeout(ofMillis(-1)));
        assertRefused("redis-lock.retry.interval", () -> settings.retryInterval(Duration.ZERO));
        assertRefused("redis-lock.retry.max-attempts", () -> settings.maxAttempts(0));
        assertRefused("redis-lock.hold-at-most", () -> settings.holdAtMost(Duration.ZERO));
        assertRefused("redis-lock.command-timeout", () -> settings.commandTimeout(Duration.ZERO));
        assertRefused("redis-lock.shutdown-timeout", () -> settings.shutdownTimeout(ofMillis(-1)));
        assertRefused("redis-lock.max-turn", () -> settings.maxTurn(ofMillis(-1)));
    }

    @Test
    void semaphoreNeedsAPermit() {
        assertRefused("permits", () -> locks.semaphore("n", 0));
        assertRefused("permits", () -> locks.semaphore("n", -1));
    }

    @Test
    void lockAllTakesFromOneToTenThousandNames() {
        assertRefused("name", () -> locks.lockAll(null));
        assertRefused("name", () -> locks.lockAll(List.of()));
        assertRefused(
                "10,000",
                () -> locks.lockAll(
                        IntStream.rangeClosed(0, 10_000).mapToObj(i -> "n" + i).toList()));
        assertThat(locks.lockAll(Collections.nCopies(10_001, "same"))).isNotNull();
    }

    @Test
    void ownerMustBeGiven() {
        for (String id : Arrays.asList(null, "")) {
            assertRefused("requestId", () -> locks.tryLock("n", id, ofSeconds(1)));
            assertRefused("requestId", () -> locks.unlock("n", id));
        }
        assertRefused("token", () -> locks.revoke("n", null));
    }

    @Test
    void workMustBeGiven() {
        assertRefused("null", () -> lock.execute(null));
        assertRefused("null", () -> lock.run(null));
        assertRefused("null", () -> lock.tryRun(null));
        assertRefused("null", () -> lock.executeAsync(null).cancel(false));
        assertRefused("null", () -> lock.executeStage(null).cancel(false));
        assertRefused("null", () -> lock.elect(null));
    }

    @Test
    void onlyAnExclusiveLockElectsALeader() {
        Candidate candidate = new Candidate("a", new ArrayList<>());
        assertThatIllegalStateException().isThrownBy(() -> locks.readLock("n").elect(candidate));
        assertThatIllegalStateException()
                .isThrownBy(() -> locks.semaphore("n", 2).elect(candidate));
    }

    @Test
    void nameCannotForgeOrFloodALogLine() {
        RedisLock hostile = locks.readLock("a\nERROR forged " + "x".repeat(4000));
        assertThatIllegalStateException().isThrownBy(hostile::fenced).withMessageMatching("[^\\n]{1,600}");
    }

    private static void assertRefused(String mention, ThrowingCallable call) {
        assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(mention);
    }
}
