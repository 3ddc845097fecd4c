package io.github.redislock.spring.job;

import static io.github.redislock.spring.TestRedis.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.RedisLocked;
import io.github.redislock.spring.TestRedis;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import reactor.core.publisher.Mono;

/** Runs {@code oncePerTick} under Spring's real scheduler, on four instances whose clocks differ by half the period. */
class FleetPaceTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    private static final long RATE = 400;
    private static final long DELAY = 300;
    private static final List<Long> cron = new CopyOnWriteArrayList<>();
    private static final List<Long> reactiveCron = new CopyOnWriteArrayList<>();
    private static final List<Long> rate = new CopyOnWriteArrayList<>();
    private static final List<long[]> delayed = new CopyOnWriteArrayList<>();

    @Test
    void theFleetKeepsThePaceOfOneInstanceAlsoWhenOneLeaves() {
        long start = now();
        List<ConfigurableApplicationContext> fleet = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            Clock clock = Clock.offset(Clock.systemUTC(), Duration.ofMillis(-166L * i));
            fleet.add(redis.start(context -> context.registerBean(Clock.class, () -> clock), Fleet.class, Jobs.class));
        }
        eventually(() -> cron.size() >= 3);
        fleet.get(0).close();
        int before = cron.size();
        eventually(() ->
                cron.size() >= before + 2 && reactiveCron.size() >= 4 && rate.size() >= 10 && delayed.size() >= 8);
        fleet.forEach(ConfigurableApplicationContext::close);
        long elapsed = now() - start;

        // Upper bounds only: a loaded machine may miss a tick, but must never run one twice.
        assertThat((long) cron.size()).isLessThanOrEqualTo(elapsed / 1000 + 2);
        assertThat((long) reactiveCron.size()).isLessThanOrEqualTo(elapsed / 1000 + 2);
        assertThat((long) rate.size()).isLessThanOrEqualTo(elapsed / RATE + 3);
        for (int i = 1; i < delayed.size(); i++) {
            assertThat(delayed.get(i)[0] - delayed.get(i - 1)[1]).as("pause").isGreaterThanOrEqualTo(DELAY - 10);
        }
    }

    private static long now() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }

    @EnableScheduling
    static class Fleet {
        @Bean
        ThreadPoolTaskScheduler taskScheduler(Clock clock) {
            ThreadPoolTaskScheduler scheduler = new ThreadPoolTaskScheduler();
            scheduler.setPoolSize(4);
            scheduler.setClock(clock);
            return scheduler;
        }
    }

    static class Jobs {
        @Scheduled(cron = "* * * * * *")
        @RedisLocked(name = "cron", oncePerTick = true)
        void cron() {
            cron.add(now());
        }

        @Scheduled(cron = "* * * * * *")
        @RedisLocked(name = "reactive", oncePerTick = true)
        Mono<Void> reactiveCron() {
            return Mono.fromRunnable(() -> reactiveCron.add(now()));
        }

        @Scheduled(fixedRateString = "${rate:400ms}")
        @RedisLocked(name = "rate", oncePerTick = true)
        void rate() {
            rate.add(now());
        }

        @Scheduled(fixedDelay = DELAY)
        @RedisLocked(name = "delay", oncePerTick = true)
        void delay() throws InterruptedException {
            long start = now();
            Thread.sleep(150);
            delayed.add(new long[] {start, now()});
        }
    }
}
