package io.github.redislock.spring.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import io.github.redislock.Lease;
import io.github.redislock.RedisLocked;
import io.github.redislock.spring.TestRedis;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.annotation.Scheduled;
import reactor.core.publisher.Mono;

/** Plays the scheduler of two instances: sets an instance's clock, and calls its job. */
class OncePerTickTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    private static final AtomicInteger runs = new AtomicInteger();
    private static volatile Runnable work;
    private static Instance first;
    private static Instance second;

    @BeforeAll
    static void start() {
        first = Instance.start();
        second = Instance.start();
    }

    @BeforeEach
    void reset() {
        runs.set(0);
        work = () -> {};
        redis.server().command("FLUSHALL");
    }

    @SuppressWarnings("ImmutableEnumChecker")
    enum Form {
        PLAIN(Jobs::hourly),
        FUTURE(jobs -> jobs.hourlyFuture().join()),
        MONO(jobs -> jobs.hourlyMono().block());

        private final Consumer<Jobs> call;

        Form(Consumer<Jobs> call) {
            this.call = call;
        }
    }

    @ParameterizedTest
    @EnumSource
    void eachTickRunsOnceHoweverLateAnInstanceFires(Form form) {
        form.call.accept(first.at("2027-03-01T10:00:00Z"));
        form.call.accept(second.at("2027-03-01T10:00:00Z"));
        form.call.accept(second.at("2027-03-01T10:55:00Z"));
        assertThat(runs).hasValue(1);

        form.call.accept(second.at("2027-03-01T10:59:59.990Z"));
        form.call.accept(first.at("2027-03-01T11:00:00Z"));
        assertThat(runs).hasValue(2);
    }

    @ParameterizedTest
    @EnumSource
    void aRunThatFailsGivesItsTickBack(Form form) {
        work = OncePerTickTest::failTheFirstRun;

        assertThatThrownBy(() -> form.call.accept(first.at("2027-03-01T10:00:00Z")))
                .hasMessageContaining("first run");
        form.call.accept(second.at("2027-03-01T10:00:05Z"));
        form.call.accept(first.at("2027-03-01T10:00:09Z"));

        assertThat(runs).hasValue(2);
    }

    @ParameterizedTest
    @EnumSource
    void aTickIsSkippedButNotUsedUpWhileAnEarlierRunGoesOn(Form form) {
        try (Lease earlierRun = redis.rival().acquire("hourly")) {
            form.call.accept(first.at("2027-03-01T10:00:00Z"));
            assertThat(runs).hasValue(0);
        }
        work = () -> assertThat(redis.isHeld("hourly")).isTrue();
        form.call.accept(second.at("2027-03-01T10:00:01Z"));

        assertThat(runs).hasValue(1);
    }

    @Test
    void aTickIsKeptFromTheStartOfItsRunSoThatItOutlastsACrash() {
        String tick =
                "lock:hourly:tick:" + Instant.parse("2027-03-01T10:00:00Z").getEpochSecond();
        work = () -> assertThat((Long) redis.server().command("TTL", tick)).isBetween(2 * 3600L, 3 * 3600L);

        first.at("2027-03-01T10:00:00Z").hourly();

        assertThat(runs).hasValue(1);
    }

    @Test
    void aFixedRateRunsOnceInASlotAndKeepsRunsHalfAPeriodApart() {
        first.at("2027-03-01T10:59:00Z").everyHour();
        assertThat((Long) redis.server().command("TTL", "lock:rate")).isBetween(1700L, 1800L);
        second.at("2027-03-01T11:01:00Z").everyHour();
        assertThat(runs).hasValue(1);

        // Half an hour passes.
        redis.server().command("DEL", "lock:rate");
        first.jobs().everyHour();
        assertThat(runs).hasValue(1);
        second.jobs().everyHour();
        assertThat(runs).hasValue(2);
    }

    @Test
    void aRetryRunsWithinItsTick() {
        work = OncePerTickTest::failTheFirstRun;

        first.at("2027-03-01T10:00:00Z").retried();
        second.at("2027-03-01T10:00:00Z").retried();

        assertThat(runs).hasValue(2);
    }

    @Test
    void aPublisherThatIsSubscribedToAgainReadsTheTickAgain() {
        Mono<Void> job = first.at("2027-03-01T10:00:00Z").hourlyMono();
        job.block();
        job.block();
        first.at("2027-03-01T11:00:00Z");
        job.block();

        assertThat(runs).hasValue(2);
    }

    @Test
    void ticksOfSeveralUnevenSchedulesAreToldApart() {
        for (String time : new String[] {"09:00:00", "09:00:01", "09:01:00", "17:00:00"}) {
            first.at("2027-03-01T" + time + "Z").uneven();
            second.at("2027-03-01T" + time + "Z").uneven();
        }

        assertThat(runs).hasValue(4);
    }

    @Test
    void aZoneAndItsDaylightSavingComeFromPlaceholders() {
        // Nine o'clock in Berlin, on the day before the clocks go forward and on that day.
        first.at("2027-03-27T08:00:00Z").inBerlin();
        second.at("2027-03-28T06:30:00Z").inBerlin();
        assertThat(runs).hasValue(1);
        second.at("2027-03-28T07:00:00Z").inBerlin();
        first.at("2027-03-28T08:00:00Z").inBerlin();

        assertThat(redis.keys("*"))
                .containsExactly(
                        "lock:berlin:tick:"
                                + Instant.parse("2027-03-27T08:00:00Z").getEpochSecond(),
                        "lock:berlin:tick:"
                                + Instant.parse("2027-03-28T07:00:00Z").getEpochSecond());
        assertThat(runs).hasValue(2);
    }

    @Test
    void theHourThatRepeatsInAutumnHasTicksOfItsOwn() {
        for (String time : new String[] {"00:30", "01:30", "02:30"}) {
            first.at("2027-10-31T" + time + ":00Z").halfPastInBerlin();
            second.at("2027-10-31T" + time + ":00Z").halfPastInBerlin();
        }

        assertThat(runs).hasValue(3);
    }

    @Test
    void aScheduleThatIsSwitchedOffCanBeRunByHand() {
        first.jobs().switchedOff();
        second.jobs().switchedOff();

        assertThat(runs).hasValue(2);
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aPlainLockOnAScheduledMethodIsWarnedOf(CapturedOutput output) {
        redis.start(Careless.class);

        assertThat(output).containsOnlyOnce("Set oncePerTick = true").contains("Careless.everywhere()");
    }

    private static void failTheFirstRun() {
        if (runs.get() == 1) {
            throw new IllegalStateException("first run");
        }
    }

    private static void run() {
        runs.incrementAndGet();
        work.run();
    }

    record Instance(Jobs jobs, Clock clock) {
        static Instance start() {
            Clock clock = mock(Clock.class);
            when(clock.getZone()).thenReturn(ZoneOffset.UTC);
            TaskScheduler scheduler = mock(TaskScheduler.class);
            when(scheduler.getClock()).thenReturn(clock);
            return new Instance(
                    redis.start(
                                    context -> {
                                        context.registerBean(TaskScheduler.class, () -> scheduler);
                                        TestPropertyValues.of("job.cron=0 0 9 * * *", "job.zone=Europe/Berlin")
                                                .applyTo(context);
                                    },
                                    Retries.class,
                                    Jobs.class)
                            .getBean(Jobs.class),
                    clock);
        }

        Jobs at(String time) {
            when(clock.millis()).thenReturn(Instant.parse(time).toEpochMilli());
            return jobs;
        }
    }

    @EnableResilientMethods
    static class Retries {}

    static class Jobs {
        @Scheduled(cron = "@hourly")
        @RedisLocked(name = "hourly", oncePerTick = true)
        void hourly() {
            run();
        }

        @Scheduled(cron = "@hourly")
        @RedisLocked(name = "hourly", oncePerTick = true)
        CompletableFuture<Void> hourlyFuture() {
            return CompletableFuture.runAsync(OncePerTickTest::run);
        }

        @Scheduled(cron = "@hourly")
        @RedisLocked(name = "hourly", oncePerTick = true)
        Mono<Void> hourlyMono() {
            return Mono.fromRunnable(OncePerTickTest::run);
        }

        @Scheduled(cron = "@hourly")
        @Retryable(delay = 10)
        @RedisLocked(name = "retried", oncePerTick = true)
        void retried() {
            run();
        }

        @Scheduled(cron = "0,1 0 9 * * *")
        @Scheduled(cron = "0 1 9 * * *")
        @Scheduled(cron = "0 0 17 1 3 *")
        @RedisLocked(name = "uneven", oncePerTick = true)
        void uneven() {
            run();
        }

        @Scheduled(cron = "${job.cron}", zone = "${job.zone}")
        @RedisLocked(name = "berlin", oncePerTick = true)
        void inBerlin() {
            run();
        }

        @Scheduled(cron = "0 30 * * * *", zone = "Europe/Berlin")
        @RedisLocked(name = "half-past", oncePerTick = true)
        void halfPastInBerlin() {
            run();
        }

        @Scheduled(fixedRate = 1, timeUnit = TimeUnit.HOURS)
        @RedisLocked(name = "rate", oncePerTick = true)
        void everyHour() {
            run();
        }

        @Scheduled(cron = "${job.off:-}")
        @RedisLocked(name = "off", oncePerTick = true)
        void switchedOff() {
            run();
        }
    }

    static class Careless {
        @Scheduled(cron = "@hourly")
        @RedisLocked(name = "a", skipWhenBusy = true)
        void everywhere() {}

        @Scheduled(cron = "@hourly")
        @RedisLocked(name = "b", skipWhenBusy = true, holdAtLeast = "1m")
        void withAMinimum() {}
    }
}
