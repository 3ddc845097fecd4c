package io.github.redislock.spring.async;

import static io.github.redislock.spring.TestRedis.PATIENCE;
import static io.github.redislock.spring.TestRedis.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.fail;

import io.github.redislock.Lease;
import io.github.redislock.LockBusyException;
import io.github.redislock.LockLostException;
import io.github.redislock.RedisLocked;
import io.github.redislock.spring.TestRedis;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

/** Annotated methods that return a future, or that {@code @Async} dispatches. */
class FutureMethodTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    private static Work work;
    private final CompletableFuture<String> stage = new CompletableFuture<>();

    @BeforeAll
    static void start() {
        work = redis.start(Dispatching.class, Work.class).getBean(Work.class);
    }

    @Test
    void theLockLastsUntilTheStageCompletes() {
        CompletableFuture<String> result = work.locked("done", () -> stage);
        assertThat(redis.isHeld("done")).isTrue();

        stage.complete("value");

        assertThat(result).succeedsWithin(PATIENCE).isEqualTo("value");
        assertThat(redis.isHeld("done")).isFalse();
    }

    @Test
    void aFailedStageReleasesIt() {
        CompletableFuture<String> result = work.locked("failed", () -> stage);

        stage.completeExceptionally(new IOException());

        assertThatThrownBy(result::join).hasCauseInstanceOf(IOException.class);
        assertThat(redis.isHeld("failed")).isFalse();
    }

    @Test
    void aBodyThatThrowsReleasesIt() {
        assertThatThrownBy(() -> work.locked("thrown", () -> {
                            throw new ArithmeticException();
                        })
                        .join())
                .isInstanceOf(ArithmeticException.class);
        eventually(() -> !redis.isHeld("thrown"));
    }

    @Test
    void cancellingTheResultLeavesRunningWorkLocked() {
        work.locked("cancelled", () -> stage).cancel(true);
        assertThat(redis.rival().tryAcquire("cancelled")).isEmpty();

        stage.complete("value");

        eventually(() -> !redis.isHeld("cancelled"));
    }

    @Test
    void aSecondCallFromTheSameThreadIsKeptOutUntilThen() {
        CompletableFuture<String> first = work.locked("twice", () -> stage);

        CompletableFuture<String> second = work.locked("twice", () -> fail("The body ran"));

        assertThatThrownBy(second::join).hasCauseInstanceOf(LockBusyException.class);
        stage.complete("value");
        assertThat(first).succeedsWithin(PATIENCE);
    }

    @Test
    void aLossFailsTheResult() {
        CompletableFuture<String> result = work.locked("lost", () -> stage);
        redis.server().command("DEL", "lock:lost");

        stage.complete("value");

        assertThatThrownBy(result::join).hasCauseInstanceOf(LockLostException.class);
    }

    @Test
    void onlyThisLockBeingBusyIsSkipped() {
        try (Lease held = redis.rival().acquire("busy")) {
            assertThat(work.skipping("busy", () -> fail("The body ran"))).isCompletedWithValue(null);

            CompletionStage<String> nested = work.skipping("free", () -> work.locked("busy", () -> stage));
            assertThatThrownBy(nested.toCompletableFuture()::join).hasCauseInstanceOf(LockBusyException.class);
        }
    }

    @Test
    void aPlainFutureHasToBeFinished() throws Exception {
        FutureTask<String> task = new FutureTask<>(() -> "value");
        assertThatIllegalStateException()
                .isThrownBy(() -> work.plain(task).get())
                .withMessageContainingAll("Work.plain(Future)", "Return a CompletableFuture");

        task.run();

        assertThat(work.plain(task).get()).isEqualTo("value");
    }

    @Test
    void asyncDispatchLocksOnTheExecutorsThread() {
        CompletableFuture<Thread> result;
        try (Lease held = redis.rival().acquire("dispatched")) {
            result = work.dispatched(stage);
            eventually(() -> redis.rival().holder("dispatched").orElseThrow().waiting() == 1);
        }
        eventually(() -> stage.getNumberOfDependents() > 0);
        assertThat(redis.rival().tryAcquire("dispatched")).isEmpty();

        stage.complete("go");

        assertThat(result).succeedsWithin(PATIENCE).isNotSameAs(Thread.currentThread());
        assertThat(redis.isHeld("dispatched")).isFalse();
    }

    @EnableAsync
    static class Dispatching {}

    static class Work {
        @RedisLocked(key = "#name", waitUpTo = "0")
        CompletableFuture<String> locked(String name, Supplier<CompletableFuture<String>> body) {
            return body.get();
        }

        @RedisLocked(key = "#name", skipWhenBusy = true)
        CompletionStage<String> skipping(String name, Supplier<CompletionStage<String>> body) {
            return body.get();
        }

        @RedisLocked("plain")
        Future<String> plain(Future<String> future) {
            return future;
        }

        @Async
        @RedisLocked(name = "dispatched", waitUpTo = "30s")
        CompletableFuture<Thread> dispatched(CompletableFuture<String> go) {
            go.join();
            return CompletableFuture.completedFuture(Thread.currentThread());
        }
    }
}
