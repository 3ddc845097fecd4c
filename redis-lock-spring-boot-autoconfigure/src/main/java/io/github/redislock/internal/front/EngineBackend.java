package io.github.redislock.internal.front;

import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLockSettings;
import io.github.redislock.internal.Backend;
import io.github.redislock.internal.link.RedisLink;
import io.github.redislock.internal.store.RedisStore;
import io.github.redislock.internal.time.SystemClock;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** Starts and stops an engine together with its link to Redis. */
public final class EngineBackend implements Backend<RedisLockOperations> {
    private final Engine engine;
    private final @Nullable RedisLink link;
    private volatile State state = State.NEW;

    private enum State {
        NEW,
        STARTED,
        STOPPED
    }

    /** The service that templates load. */
    public static final class OnRedis implements Provider<RedisLockSettings, RedisLockOperations> {
        @Override
        public Backend<RedisLockOperations> create(RedisConnectionFactory factory, RedisLockSettings settings) {
            RedisLink link = new RedisLink(factory, settings);
            return new EngineBackend(
                    new Engine(new RedisStore(link, settings.keyPrefix()), new SystemClock(), settings), link);
        }
    }

    /** The test double has no link. */
    public EngineBackend(Engine engine, @Nullable RedisLink link) {
        this.engine = engine;
        this.link = link;
    }

    @Override
    public RedisLockOperations operations() {
        return engine.operations();
    }

    @Override
    public void mapNamesWith(UnaryOperator<String> mapper) {
        engine.nameMapper = mapper::apply;
    }

    @Override
    public void start() {
        state = State.STARTED;
        if (link != null) {
            link.start();
        }
        engine.start();
    }

    @Override
    public void stop() {
        state = State.STOPPED;
        engine.stop();
        if (link != null) {
            link.stop();
        }
    }

    @Override
    public boolean isRunning() {
        return state == State.STARTED || (state == State.NEW && (link == null || link.isOpen()));
    }

    @Override
    public void close() {
        state = State.STOPPED;
        engine.close();
    }
}
