package io.github.redislock.spring.annotation;

import static io.github.redislock.spring.TestRedis.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.fail;

import io.github.redislock.Lease;
import io.github.redislock.LockBusyException;
import io.github.redislock.LockLostException;
import io.github.redislock.LockUnavailableException;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLocked;
import io.github.redislock.spring.TestRedis;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.ApplicationContext;
import reactor.core.publisher.Mono;

/** Synchronous methods against a rival instance. */
class LockingTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    private static Work work;
    private static RedisLockOperations locks;

    @BeforeAll
    static void start() {
        ApplicationContext context = redis.start(Work.class);
        work = context.getBean(Work.class);
        locks = context.getBean(RedisLockOperations.class);
    }

    @Test
    void theBodyDoesNotRunWhileTheTemplateHoldsTheSameName() {
        try (Lease held = redis.rival().acquire("work:busy")) {
            assertThatThrownBy(() -> work.impatient("busy", LockingTest::never))
                    .isInstanceOfSatisfying(
                            LockBusyException.class,
                            e -> assertThat(e.lockName()).isEqualTo("work:busy"));
        }
    }

    @Test
    void twoMethodsWithOneKeyExcludeEachOther() throws Exception {
        FutureTask<Object> second = new FutureTask<>(() -> work.impatient("both", LockingTest::never));

        work.locked("both", () -> {
            new Thread(second).start();
            return assertThatThrownBy(second::get).hasCauseInstanceOf(LockBusyException.class);
        });
    }

    @Test
    void theSameThreadReenters() throws Exception {
        assertThat(work.locked("again", () -> {
                    work.impatient("again", () -> locks.execute("work:again", Lease::name));
                    return redis.isHeld("work:again");
                }))
                .isTrue();
        assertThat(redis.isHeld("work:again")).isFalse();
    }

    @Test
    void aCheckedExceptionPassesAndTheLockIsReleased() {
        IOException failure = new IOException();

        assertThatThrownBy(() -> work.locked("throws", () -> {
                    throw failure;
                }))
                .isSameAs(failure);
        assertThat(redis.isHeld("work:throws")).isFalse();
    }

    @Test
    void aLossIsThrown() {
        assertThatThrownBy(() -> work.locked("lost", () -> redis.server().command("DEL", "lock:work:lost")))
                .isInstanceOfSatisfying(
                        LockLostException.class,
                        e -> assertThat(e.workCompleted()).isTrue());
    }

    @Test
    void asyncWorkBehindASynchronousSignatureIsRefused() {
        assertThatIllegalStateException().isThrownBy(() -> work.<Object>locked("hidden", () -> Mono.just(1)));
        assertThatIllegalStateException().isThrownBy(() -> work.<Object>locked("hidden", CompletableFuture::new));
        assertThat(redis.isHeld("work:hidden")).isFalse();
    }

    @Test
    void aBusyLockIsSkipped() throws Exception {
        try (Lease held = redis.rival().acquire("work:skip")) {
            assertThat(work.skipping("skip", LockingTest::never)).isNull();
            assertThat(work.optional("skip")).isEmpty();
        }
        assertThat(work.optional("skip")).contains("ran");
    }

    @Test
    void skippingWaitsWhenAskedTo() throws Exception {
        FutureTask<String> call = new FutureTask<>(() -> work.patientlySkipping("wait"));
        try (Lease held = redis.rival().acquire("work:wait")) {
            new Thread(call).start();
            eventually(() -> locks.holder("work:wait").orElseThrow().waiting() == 1);
        }
        assertThat(call.get()).isEqualTo("ran");
    }

    @Test
    void skippingDoesNotHideANestedLocksError() {
        try (Lease held = redis.rival().acquire("work:inner")) {
            assertThatThrownBy(() -> work.skipping("outer", () -> work.impatient("inner", LockingTest::never)))
                    .isInstanceOf(LockBusyException.class);
        }
        assertThatThrownBy(() -> work.skipping(
                        "outer",
                        () -> locks.lock("work:outer").waitUpTo(Duration.ZERO).acquire()))
                .isInstanceOf(LockBusyException.class);
    }

    @Test
    void skippingDoesNotHideAnOutage() {
        redis.server().command("CONFIG", "SET", "maxmemory", "1");
        try {
            assertThatThrownBy(() -> work.skipping("outage", LockingTest::never))
                    .isInstanceOf(LockUnavailableException.class);
        } finally {
            redis.server().command("CONFIG", "SET", "maxmemory", "0");
        }
    }

    @Test
    void readersShareAndKeepAWriterOut() throws Exception {
        try (Lease reader = redis.rival().readLock("work:shared").acquire()) {
            assertThat(work.reading("shared", () -> "ran")).isEqualTo("ran");
        }
        assertThat(work.reading("shared", () -> redis.rival().tryAcquire("work:shared")))
                .isEmpty();
    }

    @Test
    void permitsLimitTheCallers() {
        try (Lease first = redis.rival().semaphore("pool", 2).acquire()) {
            assertThat(work.pooled()).isEqualTo("ran");
            try (Lease second = redis.rival().semaphore("pool", 2).acquire()) {
                assertThat(work.pooled()).isNull();
            }
        }
    }

    private static Object never() {
        return fail("The body ran");
    }

    static class Work {
        @RedisLocked(name = "work", key = "#id")
        <T> T locked(String id, Callable<T> body) throws Exception {
            return body.call();
        }

        @RedisLocked(name = "work", key = "#id", waitUpTo = "0")
        Object impatient(String id, Callable<?> body) throws Exception {
            return body.call();
        }

        @RedisLocked(name = "work", key = "#id", skipWhenBusy = true)
        Object skipping(String id, Callable<?> body) throws Exception {
            return body.call();
        }

        @RedisLocked(name = "work", key = "#id", skipWhenBusy = true)
        Optional<String> optional(String id) {
            return Optional.of("ran");
        }

        @RedisLocked(name = "work", key = "#id", skipWhenBusy = true, waitUpTo = "30s")
        String patientlySkipping(String id) {
            return "ran";
        }

        @RedisLocked(name = "work", key = "#id", read = true, waitUpTo = "0")
        <T> T reading(String id, Callable<T> body) throws Exception {
            return body.call();
        }

        @RedisLocked(name = "pool", permits = 2, skipWhenBusy = true)
        String pooled() {
            return "ran";
        }
    }
}
