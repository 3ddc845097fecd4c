package io.github.redislock.migration;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.baomidou.lock.annotation.Lock4j;
import com.baomidou.lock.exception.LockFailureException;
import com.baomidou.lock.spring.boot.autoconfigure.LockAutoConfiguration;
import io.github.redislock.Lease;
import io.github.redislock.LockHolder;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.RedisLocked;
import io.github.redislock.autoconfigure.RedisLockedAutoConfiguration;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import java.util.function.Predicate;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.core.SimpleLock;
import net.javacrumbs.shedlock.provider.redis.spring.RedisLockProvider;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.data.redis.core.RedisOperations;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.integration.redis.util.RedisLockRegistry;
import org.springframework.integration.redis.util.RedisLockRegistry.RedisLockType;
import org.springframework.util.ClassUtils;

/** The locks that can share a key with this one, each under the prefix and name that the manual gives. */
@Tag("wide")
class SideBySideTest {
    @AutoClose
    private static final Deployment DEPLOYMENT = new Deployment();

    @Test
    void handWritten() throws Exception {
        RedisOperations<String, String> redis = new StringRedisTemplate(DEPLOYMENT.factory);

        assertSharesTheKey("", "order:42", work -> {
            String id = UUID.randomUUID().toString();
            if (!redis.opsForValue().setIfAbsent("order:42", id, ofMinutes(1))) {
                return false;
            }
            work.run();
            return redis.delete("order:42");
        });
    }

    @Test
    void shedLock() throws Exception {
        LockProvider shedLock = new RedisLockProvider(DEPLOYMENT.factory);

        assertSharesTheKey("job-lock:default:", "report", work -> {
            Optional<SimpleLock> lock = shedLock.lock(job("report"));
            lock.ifPresent(held -> {
                work.run();
                held.unlock();
            });
            return lock.isPresent();
        });
    }

    @Test
    void shedLockSkipsAJobThatRestsUnderHoldAtLeast() {
        try (RedisLockTemplate locks = DEPLOYMENT.locks("job-lock:default:")) {
            assertThat(locks.lock("tick").holdAtLeast(ofMinutes(1)).tryRun(lease -> {}))
                    .isTrue();

            assertThat(new RedisLockProvider(DEPLOYMENT.factory).lock(job("tick")))
                    .isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aShedLockJobThatOverrunsRemovesOurLockUnlessItUpdatesSafely(boolean safeUpdate) {
        LockProvider shedLock = new RedisLockProvider.Builder(DEPLOYMENT.factory)
                .safeUpdate(safeUpdate)
                .build();
        SimpleLock overrun = shedLock.lock(job("slow")).orElseThrow();
        DEPLOYMENT.redis.command("PEXPIRE", "job-lock:default:slow", "1");

        try (RedisLockTemplate locks = DEPLOYMENT.locks("job-lock:default:")) {
            Lease lease = locks.acquire("slow");
            overrun.unlock();

            assertThat(locks.holder("slow").isPresent()).isEqualTo(safeUpdate);
            lease.closeAsync().exceptionally(lost -> null).join();
        }
    }

    @Test
    void lock4j() {
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        AopAutoConfiguration.class, LockAutoConfiguration.class, RedisLockedAutoConfiguration.class))
                .withUserConfiguration(ClassUtils.resolveClassName(
                        "com.baomidou.lock.spring.boot.autoconfigure.RedisTemplateLockAutoConfiguration", null))
                .withBean(StringRedisTemplate.class, () -> new StringRedisTemplate(DEPLOYMENT.factory))
                .withBean(RedisLockTemplate.class, () -> DEPLOYMENT.locks("lock4j:"))
                .withBean(Accounts.class)
                .withPropertyValues("lock4j.retry-interval=1")
                .run(context -> {
                    Accounts accounts = context.getBean(Accounts.class);
                    Predicate<Runnable> credit = lock4j(work -> accounts.credit(7, "btc", work));
                    assertSharesTheKey("lock4j:", "account#7.btc", credit);
                    accounts.migratedCredit(
                            7, "btc", () -> assertThat(credit.test(() -> {})).isFalse());
                    assertSharesTheKey("lock4j:", Accounts.class.getName() + "audit#", lock4j(accounts::audit));
                });
    }

    @ParameterizedTest
    @EnumSource
    void springIntegration(RedisLockType type) throws Exception {
        RedisLockRegistry registry = registry(type);
        try {
            assertSharesTheKey("orders:", "42", work -> {
                Lock lock = registry.obtain("42");
                if (!lock.tryLock()) {
                    return false;
                }
                work.run();
                lock.unlock();
                return true;
            });
        } finally {
            registry.destroy();
        }
    }

    @Test
    void aSpringIntegrationSubscriberIsNotWokenByOurRelease() throws Exception {
        RedisLockRegistry registry = registry(RedisLockType.PUB_SUB_LOCK);
        FutureTask<Duration> wait = new FutureTask<>(() -> {
            long start = System.nanoTime();
            Lock lock = registry.obtain("43");
            if (lock.tryLock(2000, MILLISECONDS)) {
                lock.unlock();
            }
            return Duration.ofNanos(System.nanoTime() - start);
        });
        Thread waiter = new Thread(wait);

        try (RedisLockTemplate locks = DEPLOYMENT.locks("orders:")) {
            locks.run("43", lease -> {
                waiter.start();
                await().pollInterval(ofMillis(10))
                        .atMost(ofMinutes(1))
                        .until(() -> wait.isDone() || awaitsAMessage(waiter));
            });

            assertThat(wait.get()).isGreaterThan(ofMillis(1900));
        } finally {
            registry.destroy();
        }
    }

    /** Parked on the registry's own future, and not on a reply from Redis or on its first subscription. */
    private static boolean awaitsAMessage(Thread thread) {
        StackTraceElement[] stack = thread.getStackTrace();
        for (int i = 1; i < stack.length; i++) {
            if (stack[i].getMethodName().equals("subscribeLock")) {
                return stack[i - 1].getMethodName().equals("get");
            }
        }
        return false;
    }

    /** @param theirs makes one attempt to run work under the other lock, and says whether it ran */
    private static void assertSharesTheKey(String keyPrefix, String name, Predicate<Runnable> theirs) throws Exception {
        try (RedisLockTemplate locks = DEPLOYMENT.locks(keyPrefix)) {
            locks.run(name, lease -> assertThat(theirs.test(() -> {})).isFalse());

            assertThat(theirs.test(() -> {
                        assertThat(locks.tryAcquire(name)).isEmpty();
                        assertThat(locks.holder(name).orElseThrow().kind()).isEqualTo(LockHolder.Kind.FOREIGN);
                    }))
                    .isTrue();

            Deployment.Guard ours = work -> locks.run(name, lease -> work.run());
            Deployment.assertExclusion(ours, ours, work -> {
                while (!theirs.test(work)) {
                    Thread.sleep(5);
                }
            });
        }
    }

    private static LockConfiguration job(String name) {
        return new LockConfiguration(Instant.now(), name, ofMinutes(1), Duration.ZERO);
    }

    private static RedisLockRegistry registry(RedisLockType type) {
        RedisLockRegistry registry = new RedisLockRegistry(DEPLOYMENT.factory, "orders");
        registry.setRedisLockType(type);
        return registry;
    }

    private static Predicate<Runnable> lock4j(Consumer<Runnable> method) {
        return work -> {
            try {
                method.accept(work);
                return true;
            } catch (LockFailureException busy) {
                return false;
            }
        };
    }

    static class Accounts {
        @Lock4j(
                name = "account",
                keys = {"#merchant", "#coin"},
                acquireTimeout = 1)
        public void credit(long merchant, String coin, Runnable work) {
            work.run();
        }

        @RedisLocked(key = "'account#' + #merchant + '.' + #coin")
        public void migratedCredit(long merchant, String coin, Runnable work) {
            work.run();
        }

        @Lock4j(acquireTimeout = 1)
        public void audit(Runnable work) {
            work.run();
        }
    }
}
