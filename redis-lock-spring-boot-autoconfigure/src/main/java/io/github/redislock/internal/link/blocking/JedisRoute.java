package io.github.redislock.internal.link.blocking;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.ClusterSlotHashUtil;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisClientConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.util.ReflectionUtils;
import redis.clients.jedis.BinaryJedisPubSub;
import redis.clients.jedis.Connection;
import redis.clients.jedis.ConnectionPoolConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.exceptions.JedisAskDataException;
import redis.clients.jedis.exceptions.JedisRedirectionException;
import redis.clients.jedis.providers.ClusterConnectionProvider;
import redis.clients.jedis.providers.ConnectionProvider;

/** Borrows one of Jedis's sockets for each batch. That goes round its Cluster client, which sends commands again. */
final class JedisRoute extends Route {
    static final String FACTORY = "org.springframework.data.redis.connection.jedis.JedisConnectionFactory";

    // No getter for either is common to Jedis 6, 7 and 8.
    private static final Field PROVIDER = field(UnifiedJedis.class, "provider");
    private static final Field SOCKET = field(Connection.class, "socket");

    private final int timeoutMillis;
    private final Runnable onClose;
    private volatile @Nullable ClusterConnectionProvider cluster;

    private JedisRoute(RedisConnectionFactory factory, Duration timeout, Runnable onClose) {
        super(factory);
        this.timeoutMillis = (int) Math.min(timeout.toMillis(), Integer.MAX_VALUE);
        this.onClose = onClose;
    }

    static Route withSharedPool(RedisConnectionFactory factory, Duration timeout) {
        return new JedisRoute(factory, timeout, () -> {}).findCluster();
    }

    /** The application's server and credentials with a pool and timeouts of our own, so that it cannot starve locks. */
    static Route withOwnPool(RedisConnectionFactory application, Duration timeout) {
        JedisConnectionFactory theirs = (JedisConnectionFactory) application;
        JedisClientConfiguration client = withOwnPool(theirs.getClientConfiguration(), timeout);
        var cluster = theirs.getClusterConfiguration();
        if (cluster != null) {
            return start(new JedisConnectionFactory(cluster, client), timeout).findCluster();
        }
        Function<RedisStandaloneConfiguration, Route> connect =
                server -> start(new JedisConnectionFactory(server, client), timeout);
        var sentinels = theirs.getSentinelConfiguration();
        return sentinels != null
                ? new JedisSentinelRoute(application, sentinels, connect)
                : connect.apply(requireNonNull(theirs.getStandaloneConfiguration()));
    }

    private static JedisRoute start(JedisConnectionFactory own, Duration timeout) {
        own.afterPropertiesSet();
        return new JedisRoute(own, timeout, own::destroy);
    }

    private Route findCluster() {
        try (RedisConnection connection = factory.getConnection()) {
            if (connection.getNativeConnection() instanceof UnifiedJedis client) {
                providerOf(client);
            }
        }
        return this;
    }

    // A proxy, as each version of Spring Data adds settings that a copy would miss.
    private static JedisClientConfiguration withOwnPool(JedisClientConfiguration theirs, Duration timeout) {
        ConnectionPoolConfig pool = new ConnectionPoolConfig();
        pool.setMaxTotal(-1);
        pool.setMaxIdle(2);
        pool.setJmxEnabled(false);
        pool.setTimeBetweenEvictionRuns(Duration.ofMillis(-1));
        return (JedisClientConfiguration) Proxy.newProxyInstance(
                JedisClientConfiguration.class.getClassLoader(),
                new Class<?>[] {JedisClientConfiguration.class},
                (self, method, args) -> switch (method.getName()) {
                    case "getConnectTimeout", "getReadTimeout" -> timeout;
                    case "isUsePooling" -> true;
                    case "getPoolConfig" -> Optional.of(pool);
                    default -> method.invoke(theirs, args);
                });
    }

    @Override
    @Nullable
    Object primaryOf(byte[] key) {
        ClusterConnectionProvider nodes = cluster;
        return nodes == null ? ONLY : nodes.getNode(ClusterSlotHashUtil.calculateSlot(key));
    }

    @Override
    Set<?> primaries() {
        ClusterConnectionProvider nodes = cluster;
        return nodes == null
                ? super.primaries()
                : IntStream.range(0, ClusterSlotHashUtil.SLOT_COUNT)
                        .mapToObj(nodes::getNode)
                        .filter(Objects::nonNull)
                        .collect(toSet());
    }

    @Override
    void refresh() {
        ClusterConnectionProvider nodes = cluster;
        if (nodes != null) {
            nodes.renewSlotCache();
        }
    }

    @Override
    Line open(Object primary, boolean mayWait) {
        Pipeline pipeline = new Pipeline();
        return batch -> borrow(primary, connection -> {
            int theirTimeout = connection.getSoTimeout();
            connection.setSoTimeout(timeoutMillis);
            List<Pipeline.Words> commands = pipeline.fill(batch);
            commands.forEach(words -> connection.sendCommand(Protocol.Command.valueOf(words.name), words.args));
            // Not around the sending: on a closed socket that would connect anew, to database 0.
            List<@Nullable Object> replies = interruptibly(connection, () -> connection.getMany(commands.size()));
            connection.setSoTimeout(theirTimeout);
            replies.replaceAll(reply -> reply instanceof JedisRedirectionException moved
                    ? new Redirect(moved, moved instanceof JedisAskDataException, moved.getTargetNode())
                    : reply);
            return replies;
        });
    }

    @Override
    void listen(byte[] channel, Consumer<byte[]> onMessage, Runnable onSubscribed) {
        BinaryJedisPubSub listener = new BinaryJedisPubSub() {
            @Override
            public void onMessage(byte[] from, byte[] message) {
                onMessage.accept(message);
            }

            @Override
            public void onSubscribe(byte[] to, int count) {
                onSubscribed.run();
            }
        };
        borrow(
                ONLY,
                connection -> interruptibly(connection, () -> {
                    listener.proceed(connection, channel);
                    connection.setBroken();
                    return true;
                }));
    }

    @Override
    void close() {
        onClose.run();
    }

    private <T> T borrow(Object primary, Function<Connection, T> work) {
        try (RedisConnection spring = factory.getConnection()) {
            if (spring.getNativeConnection() instanceof Jedis pinned) {
                return use(pinned.getConnection(), work);
            }
            ConnectionProvider provider = providerOf((UnifiedJedis) spring.getNativeConnection());
            try (Connection connection = primary instanceof HostAndPort node
                    ? ((ClusterConnectionProvider) provider).getConnection(node)
                    : provider.getConnection()) {
                return use(connection, work);
            }
        }
    }

    private static <T> T use(Connection connection, Function<Connection, T> work) {
        try {
            return work.apply(connection);
        } catch (RuntimeException e) {
            // It may have replies outstanding, which its next user must not read.
            connection.setBroken();
            throw e;
        }
    }

    private static <T> T interruptibly(Connection connection, Supplier<T> io) {
        Socket socket = (Socket) requireNonNull(ReflectionUtils.getField(SOCKET, connection));
        return Workers.interruptibly(
                () -> {
                    connection.setBroken();
                    try {
                        socket.close();
                    } catch (IOException e) {
                        // The read then ends at its timeout.
                    }
                },
                io);
    }

    // A factory that is stopped and started has a new provider.
    private ConnectionProvider providerOf(UnifiedJedis client) {
        ConnectionProvider provider = (ConnectionProvider) requireNonNull(ReflectionUtils.getField(PROVIDER, client));
        if (provider instanceof ClusterConnectionProvider nodes) {
            cluster = nodes;
        }
        return provider;
    }

    private static Field field(Class<?> type, String name) {
        Field field = requireNonNull(ReflectionUtils.findField(type, name), name);
        ReflectionUtils.makeAccessible(field);
        return field;
    }
}
