package io.github.redislock.internal.link.lettuce;

import io.github.redislock.internal.time.Clock;
import io.lettuce.core.api.StatefulConnection;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.data.redis.connection.RedisClusterConnection;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisSentinelConnection;
import org.springframework.data.redis.connection.lettuce.LettuceConnection;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionProvider;
import org.springframework.data.redis.connection.lettuce.LettuceConverters;
import org.springframework.data.redis.core.RedisTemplate;

/**
 * A {@code RedisTemplate} on one session, for the acquire of a caller that waits on its own thread. As its own connection
 * factory it takes no lock, and no {@code MULTI} or pipeline of the application is ever bound to it.
 */
final class TemplateCalls implements RedisConnectionFactory, LettuceConnectionProvider {
    private final Session session;
    private final RedisConnection connection;
    private final RedisTemplate<byte[], byte[]> template = new RedisTemplate<>();

    TemplateCalls(Session session, long timeout, int database) {

        this.session = session;
        // With no pipeline, transaction or subscription it has no state, so all threads share one and never close it.
        this.connection = new LettuceConnection(session.connection, this, Clock.millis(timeout), database) {
            @Override
            public void close() {}
        };
        template.setConnectionFactory(this);
        template.setEnableDefaultSerializer(false);
        template.afterPropertiesSet();
    }

    /** Loads the five hundred classes of a call, which would otherwise take a short deadline from the first callers. */
    static void preload() {
        new RedisTemplate<byte[], byte[]>().setEnableDefaultSerializer(false);
        new LettuceConnection(
                        null,
                        new LettuceConnectionProvider() {
                            @Override
                            public <T extends StatefulConnection<?, ?>> CompletionStage<T> getConnectionAsync(
                                    Class<T> type) {
                                throw oneSocketOnly();
                            }
                        },
                        1,
                        0)
                .close();
        LettuceConverters.toBytes("");
    }

    CompletableFuture<Boolean> setIfAbsent(byte[] key, byte[] value, Duration ttl) {
        session.owe();
        boolean heard = false;
        try {
            boolean set = Objects.requireNonNull(template.opsForValue().setIfAbsent(key, value, ttl));
            heard = true;
            return CompletableFuture.completedFuture(set);
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        } finally {
            session.settled(heard);
        }
    }

    @Override
    public RedisConnection getConnection() {
        return connection;
    }

    @Override
    public boolean getConvertPipelineAndTxResults() {
        return true;
    }

    @Override
    public @Nullable DataAccessException translateExceptionIfPossible(RuntimeException failure) {
        return null;
    }

    @Override
    public RedisClusterConnection getClusterConnection() {
        throw oneSocketOnly();
    }

    @Override
    public RedisSentinelConnection getSentinelConnection() {
        throw oneSocketOnly();
    }

    @Override
    public <T extends StatefulConnection<?, ?>> CompletionStage<T> getConnectionAsync(Class<T> type) {
        throw oneSocketOnly();
    }

    private static UnsupportedOperationException oneSocketOnly() {
        return new UnsupportedOperationException("This factory has one shared connection, and no other");
    }
}
