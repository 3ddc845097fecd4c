package io.github.redislock.internal.link;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.data.redis.connection.RedisClusterConnection;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisSentinelConnection;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.data.redis.serializer.RedisSerializer;

/**
 * The two {@code RedisTemplate} calls that a lock is built on: set if absent with a ttl, and a script that compares and
 * deletes. {@code tryLock} and {@code unlock} are always these calls.
 */
final class RedisTemplateCalls {

    private final RedisTemplate<byte[], byte[]> template = new RedisTemplate<>();

    RedisTemplateCalls(Supplier<RedisConnection> connections) {
        template.setConnectionFactory(new PrivateFactory(connections));
        template.setDefaultSerializer(RedisSerializer.byteArray());
        template.setExposeConnection(true);
        template.afterPropertiesSet();
    }

    boolean setIfAbsent(byte[] key, byte[] value, Duration ttl) {
        return requireNonNull(template.opsForValue().setIfAbsent(key, value, ttl));
    }

    Object execute(RedisScript<?> script, byte[][] keys, byte[][] args) {
        return requireNonNull(template.execute(script, Arrays.asList(keys), (Object[]) args));
    }

    /** The application does not know this factory, so none of its transactions or pipelines is bound to it. */
    private record PrivateFactory(Supplier<RedisConnection> connections) implements RedisConnectionFactory {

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
            throw new UnsupportedOperationException("A socket leads to one server");
        }

        @Override
        public RedisSentinelConnection getSentinelConnection() {
            throw new UnsupportedOperationException("A socket leads to one server");
        }

        @Override
        public @Nullable DataAccessException translateExceptionIfPossible(RuntimeException failure) {
            return null;
        }
    }
}
