package io.github.redislock.internal.link.blocking;

import io.github.redislock.internal.link.Replicas;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.Message;
import org.springframework.data.redis.connection.MessageListener;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.SubscriptionListener;
import org.springframework.data.redis.core.RedisOperations;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.core.SessionCallback;

/**
 * The primaries behind a factory. This class needs nothing but Spring Data's interfaces, so it sees one primary, sends
 * one command at a time and cannot ask for acknowledgement. A subclass for each known client does better.
 */
class Route {
    /** Names the primary where there is just one, wherever it is. */
    static final Object ONLY = "the primary";

    final RedisConnectionFactory factory;

    Route(RedisConnectionFactory factory) {
        this.factory = factory;
    }

    /** Blocks. Goes by the client under the factory, which a wrapper does not hide. */
    static Route behind(RedisConnectionFactory factory, Duration timeout) {
        if (factory.getClass().getName().equals(JedisRoute.FACTORY)) {
            return JedisRoute.withOwnPool(factory, timeout);
        }
        Object client;
        try (RedisConnection connection = factory.getConnection()) {
            client = connection.getNativeConnection();
        }
        if (isA(client, "redis.clients.jedis.Jedis") || isA(client, "redis.clients.jedis.UnifiedJedis")) {
            return JedisRoute.withSharedPool(factory, timeout);
        }
        if (isA(client, "org.redisson.Redisson")) {
            return RedissonRoute.of(factory, client);
        }
        if (isA(client, "io.lettuce.core.AbstractRedisAsyncCommands")) {
            return LettuceRoute.of(factory, client);
        }
        return new Route(factory);
    }

    private static boolean isA(@Nullable Object object, String name) {
        Class<?> type = object == null ? null : object.getClass();
        while (type != null && !type.getName().equals(name)) {
            type = type.getSuperclass();
        }
        return type != null;
    }

    /** Does not block. Null while no primary is known for the key. */
    @Nullable
    Object primaryOf(byte[] key) {
        return ONLY;
    }

    /** Does not block. */
    Set<?> primaries() {
        return Set.of(ONLY);
    }

    /** Does not block. Called at each heartbeat. */
    void poll(Workers workers) {}

    /** Does not block. Whether those who decide failovers have named the primaries since this {@code nanoTime}. */
    boolean confirmedSince(long time) {
        return Replicas.hasPassed(time);
    }

    /** Learns the primaries anew after a failure, unless the client sees to that itself. */
    void refresh() {}

    /** Whether a batch is certain to stay on one socket, as {@code WAIT} needs. */
    boolean canAcknowledge() {
        return !getClass().equals(Route.class);
    }

    /** Blocks. A line that may carry {@code WAIT} shares no socket with one that may not. */
    Line open(Object primary, boolean mayWait) throws Exception {
        RedisTemplate<byte[], byte[]> redis = PrivateFactory.template(factory::getConnection);
        return batch -> {
            List<@Nullable Object> replies = new ArrayList<>();
            redis.execute(new SessionCallback<Boolean>() {
                @Override
                public <K, V> Boolean execute(RedisOperations<K, V> connected) {
                    for (Command command : batch.apply(1)) {
                        try {
                            replies.add(command.runOn(redis));
                        } catch (RuntimeException e) {
                            replies.add(e);
                        }
                    }
                    return true;
                }
            });
            return replies;
        };
    }

    /** Blocks until the subscription fails or the thread is interrupted. */
    void listen(byte[] channel, Consumer<byte[]> onMessage, Runnable onSubscribed) throws Exception {
        final class Listener implements MessageListener, SubscriptionListener {
            @Override
            public void onMessage(Message message, byte @Nullable [] pattern) {
                onMessage.accept(message.getBody());
            }

            @Override
            public void onChannelSubscribed(byte[] name, long count) {
                onSubscribed.run();
            }
        }
        try (RedisConnection connection = factory.getConnection()) {
            connection.subscribe(new Listener(), channel);
            try {
                // A client that returns from subscribing also subscribes again by itself.
                new CountDownLatch(1).await();
            } finally {
                var subscription = connection.getSubscription();
                if (subscription != null) {
                    subscription.close();
                }
            }
        }
    }

    void close() {}
}
