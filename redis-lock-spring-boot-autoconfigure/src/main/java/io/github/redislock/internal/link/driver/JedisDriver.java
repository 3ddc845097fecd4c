package io.github.redislock.internal.link.driver;

import static java.util.Objects.requireNonNull;

import java.net.Socket;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisPassword;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnection;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import redis.clients.jedis.Connection;
import redis.clients.jedis.DefaultJedisSocketFactory;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.JedisSocketFactory;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.util.IOUtils;
import redis.clients.jedis.util.JedisClusterCRC16;

/** Opens sockets of its own with the credentials, TLS and database of a {@code JedisConnectionFactory}. */
final class JedisDriver implements Driver {

    static final ToIntFunction<byte[]> SLOT_OF = JedisClusterCRC16::getSlot;

    private final JedisConnectionFactory factory;
    private final Layout layout;
    private final JedisClientConfig serverConfig;
    private final JedisClientConfig sentinelConfig;
    /** A handshake ignores interrupts, so closing the driver must close the socket under it. */
    private final Set<OwnSocket> sockets = ConcurrentHashMap.newKeySet();

    private volatile boolean closed;

    JedisDriver(RedisConnectionFactory jedis) {
        this.factory = (JedisConnectionFactory) jedis;
        RedisConfiguration servers = servers();
        this.layout = Layout.of(servers, false, SLOT_OF);
        var login = (RedisConfiguration.WithAuthentication) servers;
        this.serverConfig = config(factory.getDatabase(), login.getUsername(), login.getPassword());
        this.sentinelConfig = servers instanceof RedisSentinelConfiguration group
                ? config(0, group.getSentinelUsername(), group.getSentinelPassword())
                : serverConfig;
    }

    /** Writes the commands and completes all but the last. Returns what completes that one. */
    static Runnable exchange(Connection connection, List<Command> commands) {
        commands.forEach(command -> connection.sendCommand(Protocol.Command.valueOf(command.name), command.args));
        Runnable completion = () -> {};
        for (Command command : commands) {
            completion.run();
            Object reply = connection.getMany(1).get(0);
            completion = () -> command.complete(reply, reply instanceof Throwable error ? errorReplyIn(error) : null);
        }
        return completion;
    }

    /** Spring Data's connection on one of Jedis's. Closing it only runs {@code onClose}. */
    @SuppressWarnings("removal") // Spring Data 3.5 has no other constructor.
    static RedisConnection springData(Connection connection, Runnable onClose) {
        return new JedisConnection(new Jedis(connection)) {
            @Override
            public void close() {
                onClose.run();
            }
        };
    }

    static Throwable errorReplyIn(Throwable failure) {
        return ErrorReply.findIn(failure, JedisDataException.class);
    }

    @Override
    public Layout layout() {
        return layout;
    }

    @Override
    public CommandSocket connect(Address address, Purpose purpose) {
        return new OwnSocket(address, purpose == Purpose.SENTINEL ? sentinelConfig : serverConfig).logIn();
    }

    @Override
    public RedisSocket connectSubscriber(Address address, Consumer<byte[]> onMessage) {
        OwnSocket socket = new OwnSocket(address, serverConfig).logIn();
        return new JedisSubscriber(socket.jedis(), onMessage, socket::close);
    }

    @Override
    public Throwable translate(Throwable failure) {
        return errorReplyIn(failure);
    }

    @Override
    public boolean multiplexes() {
        return false;
    }

    @Override
    public boolean isOutdated() {
        return factory.isRunning() && !layout.equals(Layout.of(servers(), false, SLOT_OF));
    }

    @Override
    public void close() {
        closed = true;
        sockets.forEach(OwnSocket::close);
    }

    private RedisConfiguration servers() {
        return Stream.<RedisConfiguration>of(
                        factory.getClusterConfiguration(),
                        factory.getSentinelConfiguration(),
                        factory.getStandaloneConfiguration())
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow();
    }

    private JedisClientConfig config(int database, @Nullable String user, RedisPassword password) {
        return (JedisClientConfig) PrivateAccess.clientConfigOfJedis(factory, database, user, password);
    }

    /**
     * The factory of its own socket, so that Jedis cannot open a second one, and another thread can close the first.
     */
    private final class OwnSocket implements CommandSocket, JedisSocketFactory {

        private final Address address;
        private final JedisClientConfig config;
        private volatile @Nullable Socket socket;
        private @Nullable Connection jedis;
        private @Nullable RedisConnection spring;

        OwnSocket(Address address, JedisClientConfig config) {
            this.address = address;
            this.config = config;
        }

        OwnSocket logIn() {
            try {
                jedis = new Connection(this, config);
                // The link times commands out, by closing the socket.
                jedis.setSoTimeout(0);
                return this;
            } catch (RuntimeException e) {
                close();
                throw e;
            }
        }

        Connection jedis() {
            return requireNonNull(jedis);
        }

        @Override
        public Socket createSocket() {
            if (socket != null) {
                throw new JedisConnectionException("The connection has closed");
            }
            Socket opened = new DefaultJedisSocketFactory(new HostAndPort(address.host(), address.port()), config)
                    .createSocket();
            socket = opened;
            sockets.add(this);
            if (closed) {
                close();
            }
            return opened;
        }

        @Override
        public void send(List<Command> commands) {
            exchange(jedis(), commands).run();
        }

        @Override
        public RedisConnection connection() {
            if (spring == null) {
                spring = springData(jedis(), () -> {});
            }
            return spring;
        }

        @Override
        public boolean isOpen() {
            return !requireNonNull(socket).isClosed() && !jedis().isBroken();
        }

        @Override
        public void close() {
            sockets.remove(this);
            IOUtils.closeQuietly(socket);
        }
    }
}
