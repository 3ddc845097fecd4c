package io.github.redislock.internal.link.lettuce;

import io.github.redislock.RedisLockSettings;
import io.github.redislock.internal.link.Warnings;
import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisConnectionException;
import io.lettuce.core.RedisCredentials;
import io.lettuce.core.RedisCredentialsProvider;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.metrics.CommandLatencyRecorder;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.DefaultEventLoopGroupProvider;
import io.lettuce.core.resource.NettyCustomizer;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.netty.util.HashedWheelTimer;
import io.netty.util.concurrent.DefaultEventExecutor;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisPassword;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.connection.lettuce.RedisCredentialsProviderFactory;
import org.springframework.util.function.SingletonSupplier;

/** A private Lettuce client with the application's credentials, TLS, database and resolvers, and threads of its own. */
final class Client implements AutoCloseable {
    /** A cold JVM needs this long to load Netty and shake hands, however short the command timeout is. */
    private static final Duration SHORTEST_CONNECT_TIMEOUT = Duration.ofSeconds(2);

    /** Enough to spare Redis most system calls, and few enough that it works on one batch while the next is written. */
    private static final int COMMANDS_A_FLUSH = 28;

    final RedisConfiguration servers;
    final RedisLockSettings settings;
    final long commandTimeout;
    final int database;
    final Warnings warnings = new Warnings();
    final Supplier<Long> firstContact = SingletonSupplier.of(System::nanoTime);

    /** Connects and keeps watch, so that neither happens on a caller's thread. */
    final DefaultEventExecutor chores = new DefaultEventExecutor(threads("link"));

    private final LettuceClientConfiguration configuration;

    private final Duration connectTimeout;

    /** One thread for all sockets: what it writes between two wake-ups goes out in one flush. */
    private final DefaultEventLoopGroupProvider eventLoops =
            new DefaultEventLoopGroupProvider(1, pool -> threads("io"));

    private final HashedWheelTimer timer = new HashedWheelTimer(threads("connect-timer"));
    private final ClientResources resources;
    private final RedisClient redis;
    private volatile boolean closed;
    private volatile Executor eventLoop = chores;

    Client(LettuceConnectionFactory factory, RedisLockSettings settings) {
        // No getter shows a static master/replica configuration, and getStandaloneConfiguration() may be a placeholder.
        this.servers = (RedisConfiguration)
                Objects.requireNonNull(new DirectFieldAccessor(factory).getPropertyValue("configuration"));
        this.settings = settings;
        this.commandTimeout = Clock.nanos(settings.commandTimeout());
        this.configuration = factory.getClientConfiguration();
        this.database = factory.getDatabase();
        this.connectTimeout = Collections.max(List.of(settings.commandTimeout(), SHORTEST_CONNECT_TIMEOUT));
        this.resources = resources(configuration.getClientResources().orElse(null));
        this.redis = RedisClient.create(resources);
        ClientOptions theirs = configuration.getClientOptions().orElseGet(ClientOptions::create);
        redis.setOptions(theirs.mutate()
                .autoReconnect(false)
                .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
                .requestQueueSize(Integer.MAX_VALUE)
                .timeoutOptions(TimeoutOptions.builder().timeoutCommands(false).build())
                .socketOptions(SocketOptions.builder()
                        .connectTimeout(Collections.min(List.of(connectTimeout, Duration.ofDays(1))))
                        .build())
                .build());
    }

    /** Whether the application lets Lettuce find the primary, so that the configured address may be a replica's. */
    boolean discoversPrimary() {
        return configuration.getReadFrom().isPresent();
    }

    /** Runs a task on the thread that does all writing, or here once that has ended. */
    void onEventLoop(Runnable task) {
        try {
            eventLoop.execute(task);
        } catch (RejectedExecutionException shutDown) {
            task.run();
        }
    }

    /** Completes on the thread for chores after the pause, or fails when the client closes. */
    CompletableFuture<Boolean> later(long nanos) {
        CompletableFuture<Boolean> due = new CompletableFuture<>();
        try {
            chores.schedule(() -> due.complete(true), nanos, TimeUnit.NANOSECONDS)
                    .addListener(task -> {
                        if (task.isCancelled()) {
                            due.completeExceptionally(closedException());
                        }
                    });
        } catch (RejectedExecutionException shutDown) {
            due.completeExceptionally(shutDown);
        }
        return due;
    }

    CompletionStage<StatefulRedisConnection<byte[], byte[]>> connect(Address address) {
        return redis.connectAsync(ByteArrayCodec.INSTANCE, serverUri(address));
    }

    CompletionStage<StatefulRedisPubSubConnection<byte[], byte[]>> connectPubSub(Address address) {
        return redis.connectPubSubAsync(ByteArrayCodec.INSTANCE, serverUri(address));
    }

    CompletionStage<StatefulRedisConnection<byte[], byte[]>> connectSentinel(Address address) {
        return redis.connectAsync(
                ByteArrayCodec.INSTANCE,
                uri(address, credentials().createSentinelCredentialsProvider((RedisSentinelConfiguration) servers))
                        .build());
    }

    @Override
    public void close() {
        long patience = TimeUnit.SECONDS.toNanos(2);
        // Netty logs errors for a connection that is begun while its event loop shuts down.
        closed = true;
        chores.submit(() -> {}).awaitUninterruptibly(2, TimeUnit.SECONDS);
        Futures.await(redis.shutdownAsync(0, 1, TimeUnit.SECONDS), patience, false);
        resources.shutdown(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(2, TimeUnit.SECONDS);
        eventLoops.shutdown(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(2, TimeUnit.SECONDS);
        chores.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(2, TimeUnit.SECONDS);
        timer.stop();
    }

    private RedisURI serverUri(Address address) {
        return uri(address, credentials().createCredentialsProvider(servers))
                .withDatabase(database)
                .build();
    }

    private RedisURI.Builder uri(Address address, @Nullable RedisCredentialsProvider credentials) {
        if (closed) {
            throw closedException();
        }
        RedisURI.Builder uri = address.port() == 0
                ? RedisURI.Builder.socket(address.host())
                : RedisURI.Builder.redis(address.host(), address.port())
                        .withSsl(configuration.isUseSsl())
                        .withVerifyPeer(configuration.getVerifyMode())
                        .withStartTls(configuration.isStartTls());
        configuration.getClientName().ifPresent(uri::withClientName);
        return (credentials == null ? uri : uri.withAuthentication(credentials)).withTimeout(connectTimeout);
    }

    private RedisCredentialsProviderFactory credentials() {
        return configuration
                .getRedisCredentialsProviderFactory()
                .orElseGet(() -> new RedisCredentialsProviderFactory() {
                    @Override
                    public @Nullable RedisCredentialsProvider createCredentialsProvider(RedisConfiguration server) {
                        // An ACL user with no password still has to log in, which the default leaves out.
                        String user = RedisConfiguration.getUsernameOrElse(server, () -> "");
                        return user != null
                                        && !user.isBlank()
                                        && !RedisConfiguration.getPasswordOrElse(server, RedisPassword::none)
                                                .isPresent()
                                ? RedisCredentialsProvider.from(() -> RedisCredentials.just(user, ""))
                                : RedisCredentialsProviderFactory.super.createCredentialsProvider(server);
                    }
                });
    }

    /** Built anew: a copy by {@code mutate()} would take over the application's threads, and carry its tracing. */
    private ClientResources resources(@Nullable ClientResources theirs) {
        NettyCustomizer customizer = theirs == null ? new NettyCustomizer() {} : theirs.nettyCustomizer();
        ClientResources.Builder builder = ClientResources.builder()
                .eventLoopGroupProvider(eventLoops)
                .eventExecutorGroup(chores)
                .timer(timer)
                .commandLatencyRecorder(CommandLatencyRecorder.disabled())
                .nettyCustomizer(new NettyCustomizer() {
                    @Override
                    public void afterBootstrapInitialized(Bootstrap bootstrap) {
                        customizer.afterBootstrapInitialized(bootstrap);
                    }

                    @Override
                    public void afterChannelInitialized(Channel channel) {
                        eventLoop = channel.eventLoop();
                        if (channel instanceof SocketChannel socket) {
                            // Or the kernel would go on sending an unanswered SET after the close, and so after its
                            // undoing.
                            socket.config().setSoLinger(0);
                        }
                        channel.pipeline().addFirst(new FlushConsolidationHandler(COMMANDS_A_FLUSH, true));
                        customizer.afterChannelInitialized(channel);
                    }
                });
        if (theirs != null) {
            builder.socketAddressResolver(theirs.socketAddressResolver())
                    .addressResolverGroup(theirs.addressResolverGroup());
        }
        return builder.build();
    }

    private static RedisConnectionException closedException() {
        return new RedisConnectionException("The lock template has been closed");
    }

    private static DefaultThreadFactory threads(String job) {
        return new DefaultThreadFactory("redis-lock-" + job, true);
    }
}
