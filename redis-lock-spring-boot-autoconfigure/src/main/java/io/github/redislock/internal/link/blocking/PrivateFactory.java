package io.github.redislock.internal.link.blocking;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.data.redis.connection.RedisClusterConnection;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisSentinelConnection;
import org.springframework.data.redis.core.RedisTemplate;

/** A factory that the application does not know, so none of its transactions or pipelines is bound to it. */
final class PrivateFactory implements RedisConnectionFactory {
    private final Supplier<RedisConnection> connections;

    private PrivateFactory(Supplier<RedisConnection> connections) {
        this.connections = connections;
    }

    static RedisTemplate<byte[], byte[]> template(Supplier<RedisConnection> connections) {
        RedisTemplate<byte[], byte[]> template = new RedisTemplate<>();
        template.setConnectionFactory(new PrivateFactory(connections));
        template.setEnableDefaultSerializer(false);
        template.setExposeConnection(true);
        template.afterPropertiesSet();
        return template;
    }

    @Override
    public RedisConnection getConnection() {
        return connections.get();
    }

    @Override
    public boolean getConvertPipelineAndTxResults() {
        return true;
    }

    @Override
    public RedisClusterConnection getClusterConnection() {
        throw new UnsupportedOperationException();
    }

    @Override
    public RedisSentinelConnection getSentinelConnection() {
        throw new UnsupportedOperationException();
    }

    @Override
    public @Nullable DataAccessException translateExceptionIfPossible(RuntimeException ex) {
        return null;
    }
}
