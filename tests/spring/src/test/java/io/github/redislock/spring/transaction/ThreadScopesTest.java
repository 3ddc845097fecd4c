package io.github.redislock.spring.transaction;

import static io.github.redislock.spring.TestRedis.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.redislock.Lease;
import io.github.redislock.LockLostException;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.spring.TestRedis;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a thread can do with the locks that it has, or had. */
class ThreadScopesTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    private final RedisLockOperations locks = redis.rival();
    private final String name = UUID.randomUUID().toString();

    @Test
    void currentLeaseIsThatOfTheInnermostScope() {
        assertThat(locks.currentLease(name)).isEmpty();
        locks.lockAll(List.of(name, "other")).run(outer -> {
            assertThat(locks.currentLease(name)).containsSame(outer);
            locks.run(name, inner -> assertThat(locks.currentLease(name)).containsSame(inner));
            assertThat(CompletableFuture.supplyAsync(() -> locks.currentLease(name))
                            .join())
                    .isEmpty();
        });
        try (Lease handle = locks.acquire(name)) {
            assertThat(locks.currentLease(name)).isEmpty();
        }
    }

    @Test
    void aLeaseThatSomeoneListensToIsKeptThroughACollection() {
        AtomicBoolean lost = new AtomicBoolean();
        Lease lease = locks.lock(name).ttl(Duration.ofSeconds(2)).acquire();
        lease.onLost(() -> lost.set(true));
        WeakReference<Lease> listened = new WeakReference<>(lease);
        lease = null;

        collect(new WeakReference<>(new Object()));
        assertThat(listened.get()).isNotNull();

        redis.server().command("DEL", "lock:" + name);
        eventually(lost::get);
        collect(listened);
    }

    @Test
    void tryingTheWriteLockInsideAReadIsBusy() {
        locks.readLock(name).run(read -> {
            assertThat(locks.lock(name).asJavaLock().tryLock()).isFalse();
            assertThat(locks.tryAcquire(name)).isEmpty();
        });
    }

    @Test
    void aReadLockThatHasLapsedDoesNotBarTheWriteLock() {
        Lock read = locks.readLock(name).ttl(Duration.ofSeconds(2)).asJavaLock();
        read.lock();
        redis.lose(locks.currentLease(name).orElseThrow());

        assertThat(locks.<Boolean, RuntimeException>execute(name, Lease::isHeld))
                .isTrue();
        assertThatThrownBy(read::unlock).isInstanceOf(LockLostException.class);
    }

    private static void collect(WeakReference<?> reference) {
        eventually(() -> {
            System.gc();
            return reference.get() == null;
        });
    }
}
