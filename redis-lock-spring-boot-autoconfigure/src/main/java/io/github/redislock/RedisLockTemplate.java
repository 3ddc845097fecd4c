package io.github.redislock;

import io.github.redislock.internal.Backend;
import io.github.redislock.internal.Checks;
import java.time.Duration;
import java.util.Collection;
import java.util.Optional;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.SmartLifecycle;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/**
 * Distributed locks on the Redis that a connection factory points to. Use one for each application.
 *
 * <p>It connects in the background when it is started or first used, so it can be created while Redis is down. As a bean
 * it stops after web, messaging and scheduled work: waiters fail, and holders get the shutdown timeout. Outside a Spring
 * context, call {@link #close()}.
 */
public class RedisLockTemplate implements RedisLockOperations, SmartLifecycle, AutoCloseable {
    private final Backend<RedisLockOperations> backend;
    private final RedisLockOperations operations;

    /** Creates a template with the default settings. */
    public RedisLockTemplate(RedisConnectionFactory connectionFactory) {
        this(connectionFactory, RedisLockSettings.defaults());
    }

    /** Creates a template with these settings. The factory stays the caller's to start and to destroy. */
    public RedisLockTemplate(RedisConnectionFactory connectionFactory, RedisLockSettings settings) {
        backend = Backend.create(
                Checks.given("The connection factory", connectionFactory), Checks.given("The settings", settings));
        operations = backend.operations();
    }

    /** Maps every lock name from now on. A template that is a bean gets the application's mapper bean. */
    @Autowired(required = false)
    public void setNameMapper(LockNameMapper mapper) {
        backend.mapNamesWith(Checks.given("The mapper", mapper)::map);
    }

    @Override
    public RedisLock lock(String name) {
        return operations.lock(name);
    }

    @Override
    public RedisLock lockAll(Collection<String> names) {
        return operations.lockAll(names);
    }

    @Override
    public RedisLock readLock(String name) {
        return operations.readLock(name);
    }

    @Override
    public RedisLock semaphore(String name, int permits) {
        return operations.semaphore(name, permits);
    }

    @Override
    public Optional<Lease> currentLease(String name) {
        return operations.currentLease(name);
    }

    @Override
    public Optional<LockHolder> holder(String name) {
        return operations.holder(name);
    }

    @Override
    public boolean revoke(String name, String token) {
        return operations.revoke(name, token);
    }

    @Override
    public boolean tryLock(String name, String requestId, Duration ttl) {
        return operations.tryLock(name, requestId, ttl);
    }

    @Override
    public boolean renew(String name, String requestId, Duration ttl) {
        return operations.renew(name, requestId, ttl);
    }

    @Override
    public boolean unlock(String name, String requestId) {
        return operations.unlock(name, requestId);
    }

    @Override
    public void start() {
        backend.start();
    }

    /**
     * Leaders resign, waiters fail, and holders get the shutdown timeout. Locks then work again until {@link #close()},
     * for beans that wind down only when they are destroyed.
     */
    @Override
    public void stop() {
        backend.stop();
    }

    /** True once it has been started or has taken a lock, until it is stopped. */
    @Override
    public boolean isRunning() {
        return backend.isRunning();
    }

    /** Just above the connection factories, and below everything that might still be using a lock. */
    @Override
    public int getPhase() {
        return 1;
    }

    /** Stops, and ends the template's threads and connections. A lock whose work still runs is lost, and left to expire. */
    @Override
    public void close() {
        backend.close();
    }
}
