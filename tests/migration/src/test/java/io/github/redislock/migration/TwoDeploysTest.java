package io.github.redislock.migration;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.github.redislock.RedisLockTemplate;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.client.RedisException;
import org.redisson.config.Config;
import org.springframework.data.redis.core.RedisTemplate;

/** The locks that cannot share a key with this one, and the way round that. */
@Tag("wide")
class TwoDeploysTest {
    @AutoClose
    private static final Deployment DEPLOYMENT = new Deployment();

    @AutoClose("shutdown")
    private static final RedissonClient redisson = connect();

    @AutoClose
    private final RedisLockTemplate locks = DEPLOYMENT.locks("lock:");

    @Test
    void redissonFailsOnAKeyThatWeHold() {
        locks.run(
                "shared",
                lease -> assertThatExceptionOfType(RedisException.class)
                        .isThrownBy(() -> redisson.getLock("lock:shared").tryLock())
                        .withMessageContaining("WRONGTYPE"));
    }

    @Test
    void aKeyThatRedissonHoldsIsBusyForUs() {
        Lock theirs = redisson.getLock("lock:hash");
        theirs.lock();
        try {
            assertThat(locks.tryAcquire("hash")).isEmpty();
        } finally {
            theirs.unlock();
        }
    }

    @Test
    void aJdkSerialisedKeyExcludesNothing() {
        RedisTemplate<Object, Object> template = new RedisTemplate<>();
        template.setConnectionFactory(DEPLOYMENT.factory);
        template.afterPropertiesSet();

        locks.run(
                "serialised",
                lease -> assertThat(template.opsForValue().setIfAbsent("lock:serialised", "id", ofMinutes(1)))
                        .isTrue());
    }

    @Test
    void takingBothLocksExcludesTheVersionsBeforeAndAfter() throws Exception {
        Deployment.Guard before = work -> {
            Lock old = redisson.getLock("order:42");
            old.lock();
            try {
                work.run();
            } finally {
                old.unlock();
            }
        };
        Deployment.Guard between = work -> underBoth(42, work);
        Deployment.Guard after = work -> locks.run("order:42", lease -> work.run());

        Deployment.assertExclusion(before, between);
        Deployment.assertExclusion(between, after);
    }

    private void underBoth(long id, Runnable work) {
        locks.run("order:" + id, lease -> {
            Lock old = redisson.getLock("order:" + id);
            old.lock();
            try {
                work.run();
            } finally {
                old.unlock();
            }
        });
    }

    private static RedissonClient connect() {
        Config config = new Config().setThreads(1).setNettyThreads(2);
        config.useSingleServer()
                .setAddress("redis://" + DEPLOYMENT.redis.address())
                .setConnectionMinimumIdleSize(1);
        return Redisson.create(config);
    }
}
