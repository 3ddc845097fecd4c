package io.github.redislock.test;

import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLockSettings;
import io.github.redislock.internal.Backend;
import io.github.redislock.internal.front.Engine;
import io.github.redislock.internal.front.EngineBackend;
import io.github.redislock.internal.time.SystemClock;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.data.redis.connection.RedisClusterConnection;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisSentinelConnection;

/** Passed to a template as its connection factory, to give it an engine that works in memory. */
record NoRedis(MemoryStore store, Engine engine)
        implements RedisConnectionFactory, Backend.Provider<RedisLockSettings, RedisLockOperations> {

    static NoRedis with(RedisLockSettings settings) {
        MemoryStore store = new MemoryStore();
        RedisLockSettings withoutTurns =
                settings.toBuilder().maxTurn(Duration.ZERO).build();
        return new NoRedis(store, new Engine(store, new SystemClock(), withoutTurns, TestTransactions::others));
    }

    @Override
    public Backend<RedisLockOperations> create(RedisConnectionFactory factory, RedisLockSettings settings) {
        return new EngineBackend(engine, null);
    }

    @Override
    public RedisConnection getConnection() {
        throw noConnection();
    }

    @Override
    public RedisClusterConnection getClusterConnection() {
        throw noConnection();
    }

    @Override
    public RedisSentinelConnection getSentinelConnection() {
        throw noConnection();
    }

    @Override
    public boolean getConvertPipelineAndTxResults() {
        return false;
    }

    @Override
    public @Nullable DataAccessException translateExceptionIfPossible(RuntimeException failure) {
        return null;
    }

    private static IllegalStateException noConnection() {
        return new IllegalStateException("In-memory locks have no connection to Redis");
    }
}
