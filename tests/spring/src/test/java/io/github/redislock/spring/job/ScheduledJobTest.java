package io.github.redislock.spring.job;

import static io.github.redislock.spring.TestRedis.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLocked;
import io.github.redislock.spring.TestRedis;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

class ScheduledJobTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    private static final int INSTANCES = 6;
    private static final String EVERY_TICK = "*/4 * * * * *";
    private static final long TICK_MILLIS = 4000;

    @Test
    void aQuickJobRunsOncePerTickOnSixInstancesWhoseClocksDifferByASecond() {
        Runs runs = new Runs();
        // The first tick is near, and the last instance to start is the last to reach it.
        long shift = TICK_MILLIS - 1000 - System.currentTimeMillis() % TICK_MILLIS;
        for (int i = 0; i < INSTANCES; i++) {
            Clock clock = Clock.offset(Clock.systemUTC(), Duration.ofMillis(shift - 200L * i));
            redis.start(
                    context -> {
                        context.registerBean(Clock.class, () -> clock);
                        context.registerBean(Runs.class, () -> runs);
                    },
                    Scheduling.class,
                    Jobs.class);
        }

        eventually(() -> runs.ticksThatAllReached().size() >= 2);

        for (long tick : runs.ticksThatAllReached()) {
            assertThat(runs.annotated.get(tick)).as("annotated").isEqualTo(1);
            assertThat(runs.tried.get(tick)).as("tryRun").isEqualTo(1);
            assertThat(runs.withoutMinimum.get(tick)).as("without holdAtLeast").isGreaterThan(1);
        }
    }

    static class Runs {
        final Map<Long, Integer> annotated = new ConcurrentHashMap<>();
        final Map<Long, Integer> tried = new ConcurrentHashMap<>();
        final Map<Long, Integer> withoutMinimum = new ConcurrentHashMap<>();
        final Map<Long, Integer> reached = new ConcurrentHashMap<>();

        List<Long> ticksThatAllReached() {
            return reached.keySet().stream()
                    .filter(tick -> reached.get(tick) == INSTANCES)
                    .toList();
        }
    }

    @EnableScheduling
    static class Scheduling {
        @Bean
        ThreadPoolTaskScheduler taskScheduler(Clock clock) {
            ThreadPoolTaskScheduler scheduler = new ThreadPoolTaskScheduler();
            scheduler.setClock(clock);
            return scheduler;
        }
    }

    static class Jobs {
        private final Clock clock;
        private final Runs runs;
        private final RedisLockOperations locks;

        Jobs(Clock clock, Runs runs, RedisLockOperations locks) {
            this.clock = clock;
            this.runs = runs;
            this.locks = locks;
        }

        @Scheduled(cron = EVERY_TICK)
        @RedisLocked(name = "annotated", skipWhenBusy = true, holdAtLeast = "2500ms")
        void annotated() {
            count(runs.annotated);
        }

        @Scheduled(cron = EVERY_TICK)
        void tried() {
            locks.lock("tried").holdAtLeast(Duration.ofMillis(2500)).tryRun(lease -> count(runs.tried));
            locks.lock("without-minimum").tryRun(lease -> count(runs.withoutMinimum));
            count(runs.reached);
        }

        private void count(Map<Long, Integer> byTick) {
            // The margin is for a timer that fires a moment early.
            byTick.merge((clock.millis() + 100) / TICK_MILLIS, 1, Integer::sum);
        }
    }
}
