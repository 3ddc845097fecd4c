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
 * Distributed locks on the Redis that a connection factory points to. Use one template for each application.
 *
 * <p>It connects in the background when it is started or first used, so it can be created while Redis is down. As a
 * bean, it stops after the web server, message listeners and scheduled tasks. Callers that still wait then fail, and
 * holders have the shutdown timeout to finish. Outside a Spring context, call {@link #close()}.
 */
public class RedisLockTemplate implements RedisLockOperations, SmartLifecycle, AutoCloseable {
    private final Backend<RedisLockOperations> backend;
    private final RedisLockOperations operations;

    /** Creates a template with the default settings. */
    public RedisLockTemplate(RedisConnectionFactory connectionFactory) {
        this(connectionFactory, RedisLockSettings.defaults());
    }

    /** Creates a template with these settings. The caller must still start and destroy the factory. */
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
     * Stops the template. Leaders resign, callers that wait fail, and holders have the shutdown timeout to finish.
     * After that, locks work again until {@link #close()}, because some beans finish their work only when they are
     * destroyed.
     */
    @Override
    public void stop() {
        backend.stop();
    }

    /** True from when the template is started or first takes a lock, until it is stopped. */
    @Override
    public boolean isRunning() {
        return backend.isRunning();
    }

    /** Returns a phase just above that of the connection factories, and below everything that may use a lock. */
    @Override
    public int getPhase() {
        return 1;
    }

    /**
     * Stops the template, and ends its threads and connections. If work still runs under a lock, that lock is lost and
     * its key is left to expire.
     */
    @Override
    public void close() {
        backend.close();
    }
}
