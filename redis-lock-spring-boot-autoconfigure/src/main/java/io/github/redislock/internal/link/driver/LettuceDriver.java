package io.github.redislock.internal.link.driver;

import io.lettuce.core.RedisCredentials;
import io.lettuce.core.RedisCredentialsProvider;
import io.lettuce.core.RedisURI;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisPassword;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.connection.lettuce.RedisCredentialsProviderFactory;

/** Opens sockets of its own with the credentials, TLS and database of a {@code LettuceConnectionFactory}. */
final class LettuceDriver implements Driver {

    private static final ToIntFunction<byte[]> SLOT_OF = SlotHash::getSlot;

    private final LettuceConnectionFactory factory;
    private final LettuceClientConfiguration configuration;
    private final Layout layout;
    private final int database;
    private final Duration commandTimeout;
    private final Duration connectTimeout;
    private final @Nullable RedisCredentialsProvider serverCredentials;
    private final @Nullable RedisCredentialsProvider sentinelCredentials;
    private final OwnLettuceClient client;

    LettuceDriver(RedisConnectionFactory lettuce, Duration commandTimeout) {
        this.factory = (LettuceConnectionFactory) lettuce;
        this.configuration = factory.getClientConfiguration();
        this.layout = readLayout();
        this.database = factory.getDatabase();
        this.commandTimeout = commandTimeout;
        // A handshake takes several round trips, and a cold JVM loads Netty meanwhile.
        this.connectTimeout = Duration.ofSeconds(Math.min(4 * Math.max(commandTimeout.toSeconds(), 2), 86_400));
        RedisConfiguration servers = PrivateAccess.serversOfLettuce(factory);
        RedisCredentialsProviderFactory credentials =
                configuration.getRedisCredentialsProviderFactory().orElseGet(FromConfiguration::new);
        this.serverCredentials = credentials.createCredentialsProvider(servers);
        this.sentinelCredentials = servers instanceof RedisSentinelConfiguration group
                ? credentials.createSentinelCredentialsProvider(group)
                : null;
        this.client = new OwnLettuceClient(configuration, connectTimeout);
    }

    @Override
    public Layout layout() {
        return layout;
    }

    @Override
    public CommandSocket connect(Address address, Purpose purpose) throws Exception {
        RedisURI uri = purpose == Purpose.SENTINEL
                ? uri(address, sentinelCredentials, 0)
                : uri(address, serverCredentials, database);
        return new LettuceSocket(client.connect(uri), commandTimeout, client.eventLoop());
    }

    @Override
    public RedisSocket connectSubscriber(Address address, Consumer<byte[]> onMessage) throws Exception {
        var connection = client.connectPubSub(uri(address, serverCredentials, database));
        connection.addListener(new RedisPubSubAdapter<>() {
            @Override
            public void message(byte[] channel, byte[] message) {
                onMessage.accept(message);
            }
        });
        return new LettuceSocket(connection, commandTimeout, null) {
            @Override
            public void send(List<Command> commands) {
                for (Command command : commands) {
                    relay(
                            command.name.equals("PING")
                                    ? connection.async().ping()
                                    : connection.async().subscribe(command.args),
                            command);
                }
            }
        };
    }

    @Override
    public Throwable translate(Throwable failure) {
        return LettuceSocket.translate(failure);
    }

    @Override
    public boolean multiplexes() {
        return true;
    }

    @Override
    public boolean waitsThroughInterrupts() {
        return true;
    }

    @Override
    public boolean isOutdated() {
        return factory.isRunning() && !layout.equals(readLayout());
    }

    @Override
    public void close() {
        client.close();
    }

    private Layout readLayout() {
        // With ReadFrom, Lettuce finds the primary itself.
        return Layout.of(
                PrivateAccess.serversOfLettuce(factory),
                configuration.getReadFrom().isPresent(),
                SLOT_OF);
    }

    private RedisURI uri(Address address, @Nullable RedisCredentialsProvider credentials, int database) {
        RedisURI.Builder uri = address.port() == 0
                ? RedisURI.Builder.socket(address.host())
                : RedisURI.Builder.redis(address.host(), address.port())
                        .withSsl(configuration.isUseSsl())
                        .withVerifyPeer(configuration.getVerifyMode())
                        .withStartTls(configuration.isStartTls());
        configuration.getClientName().ifPresent(uri::withClientName);
        if (credentials != null && credentials.supportsStreaming()) {
            uri.withAuthentication(credentials);
        } else if (credentials != null) {
            // Lettuce would ask on the thread that serves all sockets, and a provider may block.
            RedisCredentials resolved = credentials.resolveCredentials().block(connectTimeout);
            uri.withAuthentication(RedisCredentialsProvider.from(() -> resolved));
        }
        return uri.withDatabase(database).withTimeout(connectTimeout).build();
    }

    private static final class FromConfiguration implements RedisCredentialsProviderFactory {

        @Override
        public @Nullable RedisCredentialsProvider createCredentialsProvider(RedisConfiguration server) {
            // An ACL user with no password still has to log in, which the default leaves out.
            String user = RedisConfiguration.getUsernameOrElse(server, () -> "");
            boolean hasPassword = RedisConfiguration.getPasswordOrElse(server, RedisPassword::none)
                    .isPresent();
            return user != null && !user.isBlank() && !hasPassword
                    ? RedisCredentialsProvider.from(() -> RedisCredentials.just(user, ""))
                    : RedisCredentialsProviderFactory.super.createCredentialsProvider(server);
        }
    }
}
