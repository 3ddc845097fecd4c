package io.github.redislock.migration;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.RedisLockSettings;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.fixtures.RedisServer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** One Redis, shared by instances that run the old lock and instances that run this one. */
final class Deployment implements AutoCloseable {
    private static final int ROUNDS = 15;

    final RedisServer redis = RedisServer.start();
    final LettuceConnectionFactory factory = new LettuceConnectionFactory(RedisServer.HOST, redis.port());

    /** An instance's way to run work under a lock, waiting as long as it takes. */
    interface Guard {
        void run(Runnable work) throws Exception;
    }

    Deployment() {
        factory.start();
    }

    /** The renewal timers of lock4j outlive their test and throw, which Awaitility would report as this test's failure. */
    static ConditionFactory await() {
        return Awaitility.await().dontCatchUncaughtExceptions().atMost(Duration.ofSeconds(30));
    }

    RedisLockTemplate locks(String keyPrefix) {
        return new RedisLockTemplate(
                factory,
                RedisLockSettings.builder()
                        .keyPrefix(keyPrefix)
                        .handOff(false)
                        .retryInterval(Duration.ofMillis(5))
                        .retryTimeout(Duration.ofSeconds(60))
                        .build());
    }

    /** Each guard, on its own thread, adds to a counter in a way that loses counts unless they exclude each other. */
    static void assertExclusion(Guard... guards) throws Exception {
        AtomicInteger counter = new AtomicInteger();
        Runnable racyIncrement = () -> {
            int seen = counter.get();
            LockSupport.parkNanos(2_000_000);
            counter.set(seen + 1);
        };
        List<Callable<Void>> instances = Arrays.stream(guards)
                .<Callable<Void>>map(guard -> () -> {
                    for (int i = 0; i < ROUNDS; i++) {
                        guard.run(racyIncrement);
                        // Lets the others in, so that the lock changes sides often.
                        Thread.sleep(3);
                    }
                    return null;
                })
                .toList();
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            for (Future<Void> instance : threads.invokeAll(instances, 120, SECONDS)) {
                instance.get();
            }
        } finally {
            threads.shutdownNow();
        }
        assertThat(counter).hasValue(ROUNDS * guards.length);
    }

    @Override
    public void close() {
        factory.destroy();
        redis.close();
    }
}
