package io.github.redislock.internal.micrometer;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import io.github.redislock.Lease;
import io.github.redislock.LockLostException;
import io.github.redislock.LockUnavailableException;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.autoconfigure.Applications;
import io.github.redislock.fixtures.Proxy;
import io.github.redislock.fixtures.RedisServer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MockClock;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.core.instrument.simple.SimpleConfig;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class MetricsTest {
    @AutoClose
    private static final RedisServer REDIS = RedisServer.start();

    @AutoClose
    private final Proxy link = Proxy.to(REDIS.port());

    private final MockClock clock = new MockClock();
    private final MeterRegistry meters = new SimpleMeterRegistry(SimpleConfig.DEFAULT, clock);
    private final ObservationRegistry observations = ObservationRegistry.create();
    private final Spans spans = new Spans();
    private final ApplicationContextRunner runner = Applications.on(link.port())
            .withBean(MeterRegistry.class, () -> meters)
            .withBean(ObservationRegistry.class, () -> observations);

    MetricsTest() {
        observations.observationConfig().observationHandler(spans);
    }

    @Test
    void groupsHaveTimersOfTheirOwnUpToALimit() {
        runner.run(context -> {
            RedisLockTemplate locks = context.getBean(RedisLockTemplate.class);
            for (int i = 0; i < 150; i++) {
                locks.lock("grouped").group("g" + i).run(lease -> {});
            }
            locks.lock("grouped").group("g0").run(lease -> {});

            Function<String, Long> released = group -> meters.get("redis.lock.hold")
                    .tags("group", group, "outcome", "released")
                    .timer()
                    .count();
            assertThat(Stream.of("g0", "g99", "other").map(released)).containsExactly(2L, 1L, 50L);
            assertThat(meters.find("redis.lock.hold").tag("group", "g100").timers())
                    .isEmpty();
        });
    }

    @Test
    void timesWaitsAndHoldsByModeAndOutcome() {
        runner.run(context -> {
            RedisLockTemplate locks = context.getBean(RedisLockTemplate.class);
            Lease first = locks.acquire("timed");
            assertThat(locks.tryAcquire("timed")).isEmpty();
            locks.lock("timed").acquireAsync().cancel(true);
            CompletableFuture<Lease> second =
                    locks.lock("timed").waitUpTo(ofSeconds(60)).acquireAsync();
            eventually(() ->
                    assertThat(meters.get("redis.lock.waiters").gauge().value()).isEqualTo(1));
            assertThat(meters.get("redis.lock.held").gauge().value()).isEqualTo(1);

            clock.add(3, SECONDS);
            first.close();
            second.get(60, SECONDS).close();
            locks.readLock("timed").acquire().close();
            locks.semaphore("permits", 2).acquire().close();

            eventually(() -> {
                assertThat(timer("wait", "exclusive", "acquired").count()).isEqualTo(2);
                assertThat(timer("wait", "exclusive", "acquired").totalTime(SECONDS))
                        .isEqualTo(3);
                assertThat(timer("wait", "exclusive", "busy").count()).isEqualTo(1);
                assertThat(timer("wait", "exclusive", "abandoned").count()).isEqualTo(1);
                assertThat(timer("hold", "exclusive", "released").totalTime(SECONDS))
                        .isEqualTo(3);
                assertThat(timer("hold", "read", "released").count()).isEqualTo(1);
                assertThat(timer("hold", "semaphore", "released").count()).isEqualTo(1);
                assertThat(meters.get("redis.lock.held").gauge().value()).isZero();
                assertThat(meters.get("redis.lock.waiters").gauge().value()).isZero();
            });
        });
    }

    @Test
    void countsWhatAnOutageCauses() {
        runner.run(context -> {
            RedisLockTemplate locks = context.getBean(RedisLockTemplate.class);
            Lease lease = locks.lock("cut").ttl(ofMillis(1500)).acquire();

            link.refuse(true);
            link.cut();

            assertThatExceptionOfType(LockUnavailableException.class).isThrownBy(() -> locks.tryAcquire("other"));
            eventually(() -> assertThat(count("redis.lock.losses")).isEqualTo(1));
            assertThat(count("redis.lock.renewal.failures")).isPositive();
            link.refuse(false);
            assertThatExceptionOfType(LockLostException.class).isThrownBy(lease::close);
            assertThat(timer("wait", "exclusive", "unavailable").count()).isEqualTo(1);
            assertThat(timer("hold", "exclusive", "lost").count()).isEqualTo(1);
        });
    }

    @Test
    void namesGoOnSpansAndNotOnMeters() {
        observations
                .observationConfig()
                .observationHandler(
                        DefaultMeterObservationHandler.builder(meters).build());
        runner.run(context -> {
            RedisLockTemplate locks = context.getBean(RedisLockTemplate.class);
            Observation.createNotStarted("request", observations).observe(() -> locks.run("item:0", lease -> {}));
            assertThat(spans.stopped)
                    .containsExactly(
                            "request > redis.lock.waiting [lock.name='item:0', mode='exclusive', outcome='acquired']",
                            "request > redis.lock.holding [lock.name='item:0', mode='exclusive', outcome='released']",
                            "request []");
            int before = meters.getMeters().size();

            for (int i = 1; i <= 50; i++) {
                locks.run("item:" + i, lease -> {});
            }

            assertThat(meters.getMeters()).hasSize(before);
            assertThat(timer("wait", "exclusive", "acquired").count()).isEqualTo(51);
        });
    }

    @ParameterizedTest(name = "tracer: {0}, setting: {1}")
    @CsvSource({"false, '', 0", "true, '', 2", "false, true, 2", "true, false, 0"})
    void observationsAreMadeOnlyWhenSomethingBesidesMetersListens(boolean tracer, String setting, int expected) {
        ApplicationContextRunner application = runner.withBean(
                        DefaultMeterObservationHandler.class,
                        () -> DefaultMeterObservationHandler.builder(meters).build())
                .withPropertyValues("redis-lock.observations=" + setting);

        (tracer ? application.withBean(Spans.class, () -> spans) : application)
                .run(context -> context.getBean(RedisLockTemplate.class).run("item", lease -> {}));

        assertThat(spans.stopped).hasSize(expected);
        assertThat(timer("hold", "exclusive", "released").count()).isEqualTo(1);
    }

    private Timer timer(String stage, String mode, String outcome) {
        return meters.get("redis.lock." + stage)
                .tags("mode", mode, "outcome", outcome)
                .timer();
    }

    private double count(String name) {
        return meters.get(name).functionCounter().count();
    }

    private static void eventually(ThrowingRunnable assertion) {
        await().pollInterval(ofMillis(10)).atMost(ofSeconds(60)).untilAsserted(assertion);
    }

    private static final class Spans implements ObservationHandler<Observation.Context> {
        final List<String> stopped = new CopyOnWriteArrayList<>();

        @Override
        public boolean supportsContext(Observation.Context context) {
            return true;
        }

        @Override
        public void onStop(Observation.Context context) {
            String parent = context.getParentObservation() == null
                    ? ""
                    : context.getParentObservation().getContextView().getName() + " > ";
            stopped.add(parent + context.getName() + " "
                    + context.getAllKeyValues().stream()
                            .map(pair -> pair.getKey() + "='" + pair.getValue() + "'")
                            .toList());
        }
    }
}
