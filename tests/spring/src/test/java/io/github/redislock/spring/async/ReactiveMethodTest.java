package io.github.redislock.spring.async;

import static io.github.redislock.spring.TestRedis.PATIENCE;
import static io.github.redislock.spring.TestRedis.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.redislock.Lease;
import io.github.redislock.LockBusyException;
import io.github.redislock.LockLostException;
import io.github.redislock.RedisLocked;
import io.github.redislock.spring.TestRedis;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import reactor.adapter.JdkFlowAdapter;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;

/** Annotated methods that return a publisher, and through them {@code ReactorLocks}. */
class ReactiveMethodTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    private static Work work;

    @BeforeAll
    static void start() {
        work = redis.start(Work.class).getBean(Work.class);
    }

    @Test
    void nothingHappensBeforeTheSubscriptionAndEachOneLocks() {
        AtomicInteger calls = new AtomicInteger();
        Mono<Boolean> heldInBody = work.mono("cold", () -> {
            calls.incrementAndGet();
            return Mono.just(redis.isHeld("cold"));
        });
        assertThat(calls).hasValue(0);
        assertThat(redis.isHeld("cold")).isFalse();

        assertThat(heldInBody.repeat(1).collectList().block(PATIENCE)).containsExactly(true, true);
    }

    @Test
    void aMonoHoldsUntilItsValueAndEmitsAfterTheRelease() {
        Sinks.One<String> value = Sinks.one();
        CompletableFuture<Boolean> heldAtEmission = work.mono("value", value::asMono)
                .map(text -> redis.isHeld("value"))
                .toFuture();
        eventually(() -> value.currentSubscriberCount() == 1);
        assertThat(redis.isHeld("value")).isTrue();

        value.tryEmitValue("x").orThrow();

        assertThat(heldAtEmission).succeedsWithin(PATIENCE).isEqualTo(false);
    }

    @Test
    void aFluxHoldsUntilItsLastElementIsRequested() {
        StepVerifier.create(work.flux("slow", () -> Flux.range(1, 3)), 1)
                .expectNext(1)
                .then(() -> assertThat(redis.isHeld("slow")).isTrue())
                .thenRequest(2)
                .expectNext(2, 3)
                .expectComplete()
                .verify(PATIENCE);
        assertThat(redis.isHeld("slow")).isFalse();
    }

    @Test
    void anErrorIsPassedOnAsItIsAfterTheRelease() {
        IOException failure = new IOException();
        StepVerifier.create(work.mono("error", () -> Mono.error(failure)))
                .expectErrorMatches(e -> e.equals(failure) && !redis.isHeld("error"))
                .verify(PATIENCE);
        StepVerifier.create(work.mono("error", () -> {
                    throw new ArithmeticException();
                }))
                .expectErrorMatches(e -> e instanceof ArithmeticException && !redis.isHeld("error"))
                .verify(PATIENCE);
    }

    @Test
    void cancellingCancelsTheWorkAndReleases() {
        AtomicBoolean heldAtCancel = new AtomicBoolean();
        Flux<Integer> endless =
                Flux.range(1, 2).concatWith(Mono.never()).doOnCancel(() -> heldAtCancel.set(redis.isHeld("cancel")));

        assertThat(work.flux("cancel", () -> endless).blockFirst(PATIENCE)).isEqualTo(1);

        eventually(() -> !redis.isHeld("cancel"));
        assertThat(heldAtCancel).isTrue();
    }

    @Test
    void cancellingDoesNotReleaseUnderABodyThatStillRuns() {
        CompletableFuture<String> go = new CompletableFuture<>();
        Disposable call = work.mono("running", () -> Mono.just(go.join())).subscribe();
        eventually(() -> go.getNumberOfDependents() > 0);

        call.dispose();

        assertThat(redis.rival()
                        .lock("running")
                        .waitUpTo(Duration.ofMillis(200))
                        .tryAcquire())
                .isEmpty();
        go.complete("x");
        eventually(() -> !redis.isHeld("running"));
    }

    @Test
    void cancellingAWaitLeavesTheQueue() {
        AtomicInteger calls = new AtomicInteger();
        try (Lease held = redis.rival().acquire("waiting")) {
            Disposable call = work.mono("waiting", () -> Mono.just(calls.incrementAndGet()))
                    .subscribe();
            eventually(() -> redis.rival().holder("waiting").orElseThrow().waiting() == 1);
            call.dispose();
            eventually(() -> redis.rival().holder("waiting").orElseThrow().waiting() == 0);
        }
        assertThat(redis.isHeld("waiting")).isFalse();
        assertThat(calls).hasValue(0);
    }

    @Test
    void cancellingAtAnyMomentLeavesNoOrphan() {
        for (int i = 0; i < 500; i++) {
            Disposable call = work.mono("race" + i, Mono::never).subscribe();
            long until = System.nanoTime() + i * 2_000L;
            while (System.nanoTime() - until < 0) {
                Thread.onSpinWait();
            }
            call.dispose();
        }
        assertThat(Flux.range(0, 500)
                        .flatMap(i -> work.mono("race" + i, () -> Mono.just(i)))
                        .count()
                        .block(PATIENCE))
                .isEqualTo(500);
    }

    @Test
    void subscriptionsExcludeEachOther() {
        AtomicInteger counter = new AtomicInteger();

        Flux.range(0, 100)
                .flatMap(i -> work.mono(
                        "counter",
                        () -> Mono.just(counter.get())
                                .delayElement(Duration.ofMillis(1))
                                .publishOn(Schedulers.parallel())
                                .doOnNext(read -> counter.set(read + 1))))
                .blockLast(PATIENCE);

        assertThat(counter).hasValue(100);
    }

    @Test
    void theContextReachesTheWorkWithTheLease() {
        Mono<String> seen = work.mono(
                "context",
                () -> Mono.deferContextual(context -> Mono.just(
                        context.get("user") + " " + context.get(Lease.class).name())));

        assertThat(seen.contextWrite(context -> context.put("user", "u1")).block(PATIENCE))
                .isEqualTo("u1 context");
    }

    @Test
    void aLossCancelsAnEndlessStream() {
        AtomicBoolean cancelled = new AtomicBoolean();

        StepVerifier.create(work.brief(Flux.just(1).concatWith(Mono.never()).doOnCancel(() -> cancelled.set(true))))
                .expectNext(1)
                .then(() -> redis.server().command("DEL", "lock:brief"))
                .expectErrorMatches(e -> e instanceof LockLostException lost && !lost.workCompleted())
                .verify(PATIENCE);
        assertThat(cancelled).isTrue();
    }

    @Test
    void aLossFoundAtTheReleaseTakesThePlaceOfTheValue() {
        StepVerifier.create(work.mono("late", () -> Mono.just(redis.server().command("DEL", "lock:late"))))
                .expectErrorMatches(e -> e instanceof LockLostException lost && lost.workCompleted())
                .verify(PATIENCE);
    }

    @Test
    void onlyThisLockBeingBusyIsSkipped() {
        try (Lease held = redis.rival().acquire("busy")) {
            assertThat(work.skipping("busy", Mono.just("ran")).block(PATIENCE)).isNull();
            assertThatThrownBy(
                            () -> work.skipping("free", work.impatient("busy")).block(PATIENCE))
                    .isInstanceOf(LockBusyException.class);
        }
    }

    @Test
    void otherPublisherTypesAreLockedToo() {
        Flow.Publisher<Boolean> publisher = work.jdk();

        assertThat(JdkFlowAdapter.flowPublisherToFlux(publisher).blockLast(PATIENCE))
                .isTrue();
    }

    static class Work {
        @RedisLocked(key = "#name", waitUpTo = "25s")
        <T> Mono<T> mono(String name, Supplier<Mono<T>> body) {
            return body.get();
        }

        @RedisLocked(key = "#name")
        <T> Flux<T> flux(String name, Supplier<Flux<T>> body) {
            return body.get();
        }

        @RedisLocked(name = "brief", ttl = "2s")
        Flux<Integer> brief(Flux<Integer> body) {
            return body;
        }

        @RedisLocked(key = "#name", waitUpTo = "0")
        Mono<String> impatient(String name) {
            return Mono.just("ran");
        }

        @RedisLocked(key = "#name", skipWhenBusy = true)
        Mono<String> skipping(String name, Mono<String> body) {
            return body;
        }

        @RedisLocked("jdk")
        Flow.Publisher<Boolean> jdk() {
            return JdkFlowAdapter.publisherToFlowPublisher(Mono.fromSupplier(() -> redis.isHeld("jdk")));
        }
    }
}
