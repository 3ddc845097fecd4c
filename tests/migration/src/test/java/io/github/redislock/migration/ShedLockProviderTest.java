package io.github.redislock.migration;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.redislock.LockUnavailableException;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLockSettings;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.fixtures.ChildJvm;
import io.github.redislock.fixtures.RedisServer;
import io.github.redislock.shedlock.ShedLockProvider;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import net.javacrumbs.shedlock.core.LockAssert;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockExtender;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.core.SimpleLock;
import net.javacrumbs.shedlock.provider.redis.spring.RedisLockProvider;
import net.javacrumbs.shedlock.spring.annotation.EnableSchedulerLock;
import net.javacrumbs.shedlock.spring.annotation.SchedulerLock;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

class ShedLockProviderTest {
    @AutoClose
    private static final Deployment DEPLOYMENT = new Deployment();

    /** With a cap and a mapper that must not touch ShedLock's locks. */
    @AutoClose
    private final RedisLockTemplate locks = new RedisLockTemplate(
            DEPLOYMENT.factory,
            RedisLockSettings.builder()
                    .holdAtMost(ofMillis(1))
                    .shutdownTimeout(ZERO)
                    .build());

    private final LockProvider provider = new ShedLockProvider(locks);

    ShedLockProviderTest() {
        locks.setNameMapper(name -> {
            throw new IllegalStateException("No tenant");
        });
    }

    @Test
    void schedulerLockAndLockExtenderRunUnchanged() {
        try (var context = new AnnotationConfigApplicationContext()) {
            context.registerBean(RedisLockOperations.class, () -> locks);
            context.register(Scheduling.class, Jobs.class);
            context.refresh();
            Jobs jobs = context.getBean(Jobs.class);
            AtomicInteger runs = new AtomicInteger();

            jobs.report(() -> {
                LockAssert.assertLocked();
                assertThat(ttl("report")).isBetween(1L, 60_000L);
                LockExtender.extendActiveLock(ofMinutes(10), ofMinutes(5));
                assertThat(ttl("report")).isBetween(500_000L, 600_000L);
                runs.incrementAndGet();
            });
            jobs.report(runs::incrementAndGet);

            assertThat(runs).hasValue(1);
            assertThat(ttl("report")).isBetween(200_000L, 300_000L);
        }
    }

    @Test
    void aLockIsNotReenteredAndIsFreeAtOnceAfterTheUnlock() {
        for (int i = 0; i < 50; i++) {
            SimpleLock lock = provider.lock(job("quick", ofMinutes(1), ZERO)).orElseThrow();
            assertThat(provider.lock(job("quick", ofMinutes(1), ZERO))).isEmpty();
            lock.unlock();
        }
    }

    @Test
    void anExtensionCanShortenBothTimes() {
        SimpleLock lock =
                provider.lock(job("short", ofMinutes(10), ofMinutes(10))).orElseThrow();

        SimpleLock shortened = lock.extend(ofMinutes(1), ZERO).orElseThrow();
        assertThat(ttl("short")).isBetween(1L, 60_000L);
        shortened.unlock();

        assertThat(ttl("short")).isNegative();
    }

    @Test
    void aJobThatOverrunsLosesItsLockAndLeavesItsSuccessorsAlone() {
        SimpleLock overrun =
                provider.lock(job("slow", Duration.ofSeconds(2), ZERO)).orElseThrow();
        SimpleLock other =
                provider.lock(job("slow too", Duration.ofSeconds(2), ZERO)).orElseThrow();
        Deployment.await().until(() -> ttl("slow") < 0 && ttl("slow too") < 0);
        SimpleLock successor = provider.lock(job("slow", ofMinutes(1), ZERO)).orElseThrow();

        overrun.unlock();

        assertThat(other.extend(ofMinutes(1), ZERO)).isEmpty();
        assertThat(ttl("slow")).isPositive();
        successor.unlock();
    }

    @Test
    void anOutageIsNotTakenForABusyLock() {
        locks.close();

        assertThatThrownBy(() -> provider.lock(job("a", ofMinutes(1), ZERO)))
                .isInstanceOf(LockUnavailableException.class);
    }

    @Test
    void itExcludesShedLocksOwnProvider() {
        List<LockProvider> both =
                List.of(new ShedLockProvider(locks, "job-lock:default:"), new RedisLockProvider(DEPLOYMENT.factory));
        for (int i = 0; i < 2; i++) {
            SimpleLock lock = both.get(i).lock(job("both", ofMinutes(1), ZERO)).orElseThrow();
            assertThat(both.get(1 - i).lock(job("both", ofMinutes(1), ZERO))).isEmpty();
            lock.unlock();
        }
    }

    @Test
    @Tag("wide")
    void anExtendedLockOutlastsACrash() {
        try (ChildJvm instance = ChildJvm.start(Crashing.class, String.valueOf(DEPLOYMENT.redis.port()))) {
            instance.awaitLine("extended");
            instance.kill();
        }

        assertThat(provider.lock(job("crash", ofMinutes(1), ZERO))).isEmpty();
        assertThat(ttl("crash")).isBetween(500_000L, 600_000L);
    }

    private static long ttl(String name) {
        return (Long) DEPLOYMENT.redis.command("PTTL", "lock:" + name);
    }

    private static LockConfiguration job(String name, Duration atMost, Duration atLeast) {
        return new LockConfiguration(Instant.now(), name, atMost, atLeast);
    }

    @EnableSchedulerLock(defaultLockAtMostFor = "1m")
    static class Scheduling {
        @Bean
        LockProvider lockProvider(RedisLockOperations locks) {
            return new ShedLockProvider(locks);
        }
    }

    static class Jobs {
        @SchedulerLock(name = "report")
        public void report(Runnable work) {
            work.run();
        }
    }

    static final class Crashing {
        private Crashing() {}

        public static void main(String[] args) throws InterruptedException {
            LettuceConnectionFactory factory =
                    new LettuceConnectionFactory(RedisServer.HOST, Integer.parseInt(args[0]));
            factory.start();
            new ShedLockProvider(new RedisLockTemplate(factory))
                    .lock(new LockConfiguration(Instant.now(), "crash", ofMinutes(1), ZERO))
                    .flatMap(lock -> lock.extend(ofMinutes(10), ZERO))
                    .ifPresent(lock -> System.out.println("extended"));
            Thread.sleep(60_000);
        }
    }
}
