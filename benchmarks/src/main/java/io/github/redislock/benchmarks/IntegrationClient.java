package io.github.redislock.benchmarks;

import org.springframework.integration.redis.util.RedisLockRegistry;
import org.springframework.integration.redis.util.RedisLockRegistry.RedisLockType;

/** Spring Integration's registry. Renewal stays off, as by default, so it does less work than the other libraries. */
final class IntegrationClient implements Client {

    private final RedisLockRegistry registry;

    IntegrationClient(Address address, RedisLockType type) {
        registry = new RedisLockRegistry(address.lettuce(), "registry", TTL);
        registry.setRedisLockType(type);
        // The default of 100 ms would leave a contended lock idle most of the time.
        registry.setIdleBetweenTries(POLL);
    }

    @Override
    public void hold(Request request, Runnable work) {
        Client.hold(registry.obtain(request.name()), work);
    }

    @Override
    public boolean tryAcquire(String name) {
        return registry.obtain(name).tryLock();
    }
}
