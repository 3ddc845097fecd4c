package io.github.redislock.spring.annotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.redislock.Lease;
import io.github.redislock.LockBusyException;
import io.github.redislock.LockLostAfterWorkException;
import io.github.redislock.RedisLocked;
import io.github.redislock.spring.TestRedis;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ApplicationContext;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;
import org.springframework.retry.annotation.Backoff;
import org.springframework.retry.annotation.EnableRetry;
import reactor.core.publisher.Mono;

/** The lock beside Spring's {@code @Retryable} and spring-retry's. */
class RetryTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    private static final AtomicInteger tries = new AtomicInteger();
    private static ApplicationContext context;

    @BeforeAll
    static void start() {
        context = redis.boot(Retries.class, WithSpring.class, WithSpringRetry.class);
    }

    @BeforeEach
    void reset() {
        tries.set(0);
        redis.server().command("FLUSHALL");
    }

    @ParameterizedTest
    @ValueSource(classes = {WithSpring.class, WithSpringRetry.class})
    void aJobThatFailsTwiceIsTriedThreeTimesAndThenKeepsItsMinimum(Class<? extends Jobs> type) {
        context.getBean(type).job(RetryTest::failTwice);
        assertThat(tries).hasValue(3);

        context.getBean(type).job(RetryTest::failTwice);
        assertThat(tries).hasValue(3);
    }

    @Test
    void soIsAReactiveJob() {
        context.getBean(WithSpring.class).reactiveJob(RetryTest::failTwice).block();

        assertThat(tries).hasValue(3);
        assertThat(redis.isHeld("job")).isTrue();
    }

    @ParameterizedTest
    @ValueSource(classes = {WithSpring.class, WithSpringRetry.class})
    void aRetryThatFindsTheLockTakenIsNotSkipped(Class<? extends Jobs> type) {
        CompletableFuture<Lease> rival = new CompletableFuture<>();

        assertThatThrownBy(() -> context.getBean(type).job(() -> failWhileARivalWaits(rival)))
                .isInstanceOf(LockBusyException.class);

        rival.join().close();
    }

    @Test
    void norIsAReactiveRetry() {
        CompletableFuture<Lease> rival = new CompletableFuture<>();

        assertThatThrownBy(context.getBean(WithSpring.class).reactiveJob(() -> failWhileARivalWaits(rival))::block)
                .hasRootCauseInstanceOf(LockBusyException.class);

        rival.join().close();
    }

    @Test
    void withoutARetryAFailedJobKeepsItsMinimum() {
        WithSpring jobs = context.getBean(WithSpring.class);

        assertThatThrownBy(() -> jobs.plainJob(RetryTest::failTwice)).isInstanceOf(IllegalStateException.class);
        jobs.plainJob(RetryTest::failTwice);

        assertThat(tries).hasValue(1);
    }

    @ParameterizedTest
    @ValueSource(classes = {WithSpring.class, WithSpringRetry.class})
    void aPolicyCanLeaveOutALossAfterTheWork(Class<? extends Jobs> type) {
        assertThatThrownBy(() -> context.getBean(type).charge(7)).isInstanceOf(LockLostAfterWorkException.class);

        assertThat(tries).hasValue(1);
    }

    private static void failTwice() {
        if (tries.incrementAndGet() < 3) {
            throw new IllegalStateException("not yet");
        }
    }

    private static void failWhileARivalWaits(CompletableFuture<Lease> rival) {
        assertThat(redis.rival().lock("job").acquireAsync().thenAccept(rival::complete))
                .isNotDone();
        TestRedis.eventually(() -> redis.rival().holder("job").orElseThrow().waiting() == 1);
        throw new IllegalStateException("failed");
    }

    private static void chargeAndLoseTheLock(long id) {
        tries.incrementAndGet();
        assertThat(redis.keys("*")).isEqualTo(List.of("lock:order:" + id));
        redis.server().command("FLUSHALL");
    }

    @EnableResilientMethods(proxyTargetClass = true)
    @EnableRetry
    static class Retries {}

    interface Jobs {
        void job(Runnable work);

        void charge(long id);
    }

    static class WithSpring implements Jobs {
        @Override
        @Retryable(delay = 10)
        @RedisLocked(name = "job", skipWhenBusy = true, holdAtLeast = "1m", holdAtMost = "9m")
        public void job(Runnable work) {
            work.run();
        }

        @Retryable(delay = 10)
        @RedisLocked(name = "job", skipWhenBusy = true, holdAtLeast = "1m")
        public Mono<Void> reactiveJob(Runnable work) {
            return Mono.fromRunnable(work);
        }

        @RedisLocked(name = "job", skipWhenBusy = true, holdAtLeast = "1m")
        public void plainJob(Runnable work) {
            work.run();
        }

        @Override
        @Retryable(excludes = LockLostAfterWorkException.class)
        @RedisLocked(name = "order", key = "#id")
        public void charge(long id) {
            chargeAndLoseTheLock(id);
        }
    }

    static class WithSpringRetry implements Jobs {
        @Override
        @org.springframework.retry.annotation.Retryable(backoff = @Backoff(10))
        @RedisLocked(name = "job", skipWhenBusy = true, holdAtLeast = "1m", holdAtMost = "9m")
        public void job(Runnable work) {
            work.run();
        }

        @Override
        @org.springframework.retry.annotation.Retryable(noRetryFor = LockLostAfterWorkException.class)
        @RedisLocked(name = "order", key = "#id")
        public void charge(long id) {
            chargeAndLoseTheLock(id);
        }
    }
}
