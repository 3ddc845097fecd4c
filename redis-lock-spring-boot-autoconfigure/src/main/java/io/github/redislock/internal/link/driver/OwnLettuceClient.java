package io.github.redislock.internal.link.driver;

import io.github.redislock.internal.time.Futures;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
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
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.netty.util.HashedWheelTimer;
import io.netty.util.concurrent.DefaultEventExecutor;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnection;
import org.springframework.data.redis.connection.lettuce.LettuceConverters;

/** A Lettuce client with the application's options and resolvers, but threads of its own, that never reconnects. */
final class OwnLettuceClient implements AutoCloseable {

    /** Enough to spare Redis most system calls, and few enough that it works on one batch while the next is written. */
    private static final int COMMANDS_A_FLUSH = 28;

    private static final AtomicBoolean PRELOADED = new AtomicBoolean();

    /** One thread for all sockets: what it writes between two wake-ups goes out in one flush. */
    private final DefaultEventLoopGroupProvider eventLoops =
            new DefaultEventLoopGroupProvider(1, pool -> threads("io"));

    private final DefaultEventExecutor events = new DefaultEventExecutor(threads("events"));
    private final HashedWheelTimer timer = new HashedWheelTimer(threads("connect-timer"));
    /** Lettuce's shutdown misses a channel that is still connecting. Once closed, this closes any that is added. */
    private final ChannelGroup channels = new DefaultChannelGroup(events, true);

    private final ClientResources resources;
    private final RedisClient redis;
    private boolean closed;
    private volatile @Nullable Executor eventLoop;

    OwnLettuceClient(LettuceClientConfiguration theirs, Duration connectTimeout) {
        resources = resources(theirs.getClientResources().orElse(null));
        redis = RedisClient.create(resources);
        redis.setOptions(theirs.getClientOptions()
                .orElseGet(ClientOptions::create)
                .mutate()
                .autoReconnect(false)
                .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
                .requestQueueSize(Integer.MAX_VALUE)
                .timeoutOptions(TimeoutOptions.builder().timeoutCommands(false).build())
                .socketOptions(
                        SocketOptions.builder().connectTimeout(connectTimeout).build())
                .build());
    }

    /**
     * Loads the many classes of a client and of a call, which would otherwise use up a first caller's short deadline.
     */
    static void preload() {
        if (!PRELOADED.getAndSet(true)) {
            new OwnLettuceClient(LettuceClientConfiguration.defaultConfiguration(), Duration.ofSeconds(1)).close();
            new LettuceConnection(null, LettuceSocket.NO_OTHER_CONNECTION, 1, 0).close();
            LettuceConverters.toBytes("");
        }
    }

    StatefulRedisConnection<byte[], byte[]> connect(RedisURI uri) throws Exception {
        return begin(() -> redis.connectAsync(ByteArrayCodec.INSTANCE, uri)).get();
    }

    StatefulRedisPubSubConnection<byte[], byte[]> connectPubSub(RedisURI uri) throws Exception {
        return begin(() -> redis.connectPubSubAsync(ByteArrayCodec.INSTANCE, uri))
                .get();
    }

    /** Known once a socket has been opened. */
    @Nullable
    Executor eventLoop() {
        return eventLoop;
    }

    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        // While the event loop still runs: the client's shutdown ends it.
        channels.close().awaitUninterruptibly(2, TimeUnit.SECONDS);
        Futures.await(redis.shutdownAsync(0, 1, TimeUnit.SECONDS), TimeUnit.SECONDS.toNanos(2), false);
        resources.shutdown(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(2, TimeUnit.SECONDS);
        eventLoops.shutdown(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(2, TimeUnit.SECONDS);
        events.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(2, TimeUnit.SECONDS);
        timer.stop();
    }

    /** Netty logs errors for a connection that is begun while its event loop shuts down. */
    private synchronized <T> Future<T> begin(Supplier<Future<T>> connecting) {
        if (closed) {
            throw new IllegalStateException("The link to Redis is closed");
        }
        return connecting.get();
    }

    /** Built anew: a copy by {@code mutate()} would take over the application's threads, and carry its tracing. */
    private ClientResources resources(@Nullable ClientResources theirs) {
        NettyCustomizer customizer = theirs == null ? new NettyCustomizer() {} : theirs.nettyCustomizer();
        ClientResources.Builder builder = ClientResources.builder()
                .eventLoopGroupProvider(eventLoops)
                .eventExecutorGroup(events)
                .timer(timer)
                .commandLatencyRecorder(CommandLatencyRecorder.disabled())
                .nettyCustomizer(new NettyCustomizer() {
                    @Override
                    public void afterBootstrapInitialized(Bootstrap bootstrap) {
                        customizer.afterBootstrapInitialized(bootstrap);
                    }

                    @Override
                    public void afterChannelInitialized(Channel channel) {
                        prepare(channel);
                        customizer.afterChannelInitialized(channel);
                    }
                });
        if (theirs != null) {
            builder.socketAddressResolver(theirs.socketAddressResolver())
                    .addressResolverGroup(theirs.addressResolverGroup());
        }
        return builder.build();
    }

    private void prepare(Channel channel) {
        eventLoop = channel.eventLoop();
        if (channel instanceof SocketChannel socket) {
            // Otherwise the kernel would keep sending an unanswered SET after the close, and it could arrive after the
            // release that undoes it.
            socket.config().setSoLinger(0);
        }
        channel.pipeline().addFirst(new FlushConsolidationHandler(COMMANDS_A_FLUSH, true));
        channels.add(channel);
    }

    private static DefaultThreadFactory threads(String job) {
        return new DefaultThreadFactory("redis-lock-" + job, true);
    }
}
