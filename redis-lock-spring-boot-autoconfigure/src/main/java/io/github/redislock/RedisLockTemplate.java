package io.github.redislock;

import io.github.redislock.internal.Checks;
import io.github.redislock.internal.front.Engine;
import io.github.redislock.internal.link.RedisLink;
import io.github.redislock.internal.monitor.Monitor;
import io.github.redislock.internal.store.RedisStore;
import io.github.redislock.internal.time.SystemClock;
import java.time.Duration;
import java.util.Collection;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.SmartLifecycle;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/**
 * Distributed locks on the Redis that a connection factory points to. Use one for each application.
 *
 * <p>It connects in the background when it is started or first used, so it can be created while Redis is down. As a bean it stops after web, messaging and
 * scheduled work: waiters fail, and holders get the shutdown timeout. Outside a Spring context, call {@link #close()}.
 */
@SuppressWarnings("InvalidBlockTag") // Error Prone does not know Javadoc's @hidden.
public class RedisLockTemplate implements RedisLockOperations, SmartLifecycle, AutoCloseable {
    private final Engine engine;
    private final RedisLockOperations operations;
    private final @Nullable RedisLink link;
    private volatile State state = State.NEW;

    /** Creates a template with the default settings. */
    public RedisLockTemplate(RedisConnectionFactory connectionFactory) {
        this(connectionFactory, RedisLockSettings.defaults());
    }

    /** Creates a template with these settings. The factory stays the caller's to start and to destroy. */
    public RedisLockTemplate(RedisConnectionFactory connectionFactory, RedisLockSettings settings) {
        this(
                new RedisLink(
                        Checks.given("The connection factory", connectionFactory),
                        Checks.given("The settings", settings)),
                settings);
    }

    private RedisLockTemplate(RedisLink link, RedisLockSettings settings) {
        this(new Engine(new RedisStore(link, settings.keyPrefix()), new SystemClock(), settings), link);
    }

    /**
     * For this library's test double. Not API.
     *
     * @hidden
     */
    protected RedisLockTemplate(Engine engine) {
        this(engine, null);
    }

    private RedisLockTemplate(Engine engine, @Nullable RedisLink link) {
        this.link = link;
        this.engine = engine;
        this.operations = engine.operations();
    }

    /** Maps every lock name from now on. A template that is a bean gets the application's mapper bean. */
    @Autowired(required = false)
    public void setNameMapper(LockNameMapper mapper) {
        engine.mapNamesWith(Checks.given("The mapper", mapper));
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

    /**
     * For this library's metrics and endpoint. Not API.
     *
     * @hidden
     */
    public Monitor monitor() {
        return engine.monitor();
    }

    @Override
    public void start() {
        state = State.STARTED;
        if (link != null) {
            link.start();
        }
        engine.start();
    }

    /**
     * Leaders resign, waiters fail, and holders get the shutdown timeout. Locks then work again until {@link #close()},
     * for beans that wind down only when they are destroyed.
     */
    @Override
    public void stop() {
        state = State.STOPPED;
        engine.stop();
        if (link != null) {
            link.stop();
        }
    }

    /** True once it has been started or has taken a lock, until it is stopped. */
    @Override
    public boolean isRunning() {
        return state == State.STARTED || (state == State.NEW && (link == null || link.isOpen()));
    }

    /** Just above the connection factories, and below everything that might still be using a lock. */
    @Override
    public int getPhase() {
        return 1;
    }

    /** Stops, and ends the template's threads and connections. A lock whose work still runs is lost, and left to expire. */
    @Override
    public void close() {
        state = State.STOPPED;
        engine.close();
    }

    private enum State {
        NEW,
        STARTED,
        STOPPED
    }
}
