package io.github.redislock.benchmarks;

import static io.github.redislock.benchmarks.Client.TTL;

import io.github.redislock.RedisLockTemplate;
import io.github.redislock.cache.LockingCacheManager;
import io.github.redislock.integration.IntegrationLockRegistry;
import io.github.redislock.shedlock.ShedLockProvider;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.core.SimpleLock;
import net.javacrumbs.shedlock.provider.redis.spring.RedisLockProvider;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.util.Assert;

/** The layers on top of the template, and their peers. They are for callers that have their own keys. */
final class AddOnClients {

    private AddOnClients() {}

    static Client barePair(Address address) {
        RedisLockTemplate locks = template(address);
        return (request, work) -> {
            String id = UUID.randomUUID().toString();
            Assert.state(locks.tryLock(request.name(), id, TTL), "The lock was busy");
            work.run();
            Assert.state(locks.unlock(request.name(), id), "The lock was lost");
        };
    }

    static Client mapped(Address address) {
        RedisLockTemplate locks = template(address);
        locks.setNameMapper(name -> "tenant:" + name);
        return new TemplateClient(locks);
    }

    static Client weighted(Address address) {
        RedisLockTemplate locks = template(address);
        return (request, work) ->
                locks.semaphore(request.name(), Mode.PERMITS).weight(2).run(lease -> work.run());
    }

    static Client extended(Address address) {
        RedisLockTemplate locks = template(address);
        return (request, work) -> locks.lock(request.name()).autoRenew(false).run(lease -> {
            lease.extend(TTL.multipliedBy(2));
            work.run();
        });
    }

    static Client registry(Address address) {
        IntegrationLockRegistry registry = new IntegrationLockRegistry(template(address));
        return (request, work) -> Client.hold(registry.obtain(request.name()), work);
    }

    static Client shedLockAdapter(Address address) {
        return jobs(new ShedLockProvider(template(address)));
    }

    static Client shedLock(Address address) {
        return jobs(new RedisLockProvider(address.lettuce()));
    }

    private static Client jobs(LockProvider provider) {
        return (request, work) -> {
            SimpleLock lock = provider.lock(new LockConfiguration(Instant.now(), request.name(), TTL, Duration.ZERO))
                    .orElseThrow();
            work.run();
            lock.unlock();
        };
    }

    /** For misses, each call asks for a new key. */
    static Client cache(Address address, boolean locking, boolean hits) {
        Duration life = hits ? Duration.ofMinutes(1) : Duration.ofSeconds(1);
        CacheManager plain = RedisCacheManager.builder(address.lettuce())
                .cacheDefaults(RedisCacheConfiguration.defaultCacheConfig().entryTtl(life))
                .build();
        CacheManager caches = locking ? new LockingCacheManager(plain, template(address)) : plain;
        Cache cache = Objects.requireNonNull(caches.getCache(UUID.randomUUID().toString()));
        AtomicLong calls = new AtomicLong();
        return (request, work) -> {
            cache.get(hits ? request.name() : calls.incrementAndGet(), () -> "value");
            work.run();
        };
    }

    private static RedisLockTemplate template(Address address) {
        return new RedisLockTemplate(address.lettuce());
    }
}
