package io.github.redislock.internal.link.driver;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** Chooses the driver for a connection factory. Clients are known by name, as any of them may be absent. */
public final class Drivers {

    private static final String LETTUCE = "org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory";
    private static final String JEDIS = "org.springframework.data.redis.connection.jedis.JedisConnectionFactory";

    private Drivers() {}

    /** Loads the classes that a first lock would wait for. Leaves no socket or thread. */
    public static void preload(RedisConnectionFactory factory) {
        if (factory.getClass().getName().equals(LETTUCE)) {
            OwnLettuceClient.preload();
        }
    }

    /** May block. */
    public static Driver of(RedisConnectionFactory factory, Duration commandTimeout) {
        // Only the exact class: a subclass may connect elsewhere than its configuration says.
        if (factory.getClass().getName().equals(LETTUCE)) {
            return new LettuceDriver(factory, commandTimeout);
        }
        if (factory.getClass().getName().equals(JEDIS)) {
            return new JedisDriver(factory);
        }
        Object client;
        try (RedisConnection connection = factory.getConnection()) {
            client = connection.getNativeConnection();
        }
        if (isA(client, "redis.clients.jedis.Jedis") || isA(client, "redis.clients.jedis.UnifiedJedis")) {
            return new WrappedJedisDriver(factory, client, commandTimeout);
        }
        if (isA(client, "org.redisson.Redisson")) {
            return new RedissonDriver(client, commandTimeout);
        }
        if (isA(client, "io.lettuce.core.AbstractRedisAsyncCommands")) {
            return new WrappedLettuceDriver(factory, client, commandTimeout);
        }
        return new SpringDataDriver(factory);
    }

    private static boolean isA(@Nullable Object object, String name) {
        Class<?> type = object == null ? null : object.getClass();
        while (type != null && !type.getName().equals(name)) {
            type = type.getSuperclass();
        }
        return type != null;
    }
}
