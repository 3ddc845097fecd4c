package io.github.redislock.internal.link.driver;

import io.github.redislock.internal.time.Futures;
import io.lettuce.core.AbstractRedisAsyncCommands;
import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisConnectionException;
import io.lettuce.core.RedisConnectionStateListener;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.protocol.AsyncCommand;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/**
 * Lettuce behind a wrapper or in a subclass, whose settings cannot be read. Keeps dedicated connections of the factory.
 */
final class WrappedLettuceDriver implements Driver {

    private final RedisConnectionFactory factory;
    private final Duration timeout;
    private final Layout layout;
    /** On Cluster all primaries share one for each purpose, as they may come from the application's pool. */
    private final Map<Purpose, Dedicated> clusterConnections = new ConcurrentHashMap<>();

    WrappedLettuceDriver(RedisConnectionFactory factory, Object commands, Duration timeout) {
        this.factory = factory;
        this.timeout = timeout;
        if (connectionOf(commands) instanceof StatefulRedisClusterConnection<?, ?> cluster) {
            List<Address> members = cluster.getPartitions().stream()
                    .map(node ->
                            new Address(node.getUri().getHost(), node.getUri().getPort()))
                    .toList();
            this.layout = new Layout.Cluster(members, SlotHash::getSlot);
            clusterConnections.put(Purpose.COMMANDS, dedicated());
        } else {
            this.layout = new Layout.Single(Address.OF_FACTORY);
        }
    }

    @Override
    public Layout layout() {
        return layout;
    }

    @Override
    public CommandSocket connect(Address address, Purpose purpose) {
        if (layout instanceof Layout.Single) {
            Dedicated own = dedicated();
            return new Borrowed((StatefulRedisConnection<byte[], byte[]>) own.lettuce(), own.spring()::close);
        }
        var cluster = (StatefulRedisClusterConnection<byte[], byte[]>) clusterConnections
                .computeIfAbsent(purpose, absent -> dedicated())
                .lettuce();
        return new Borrowed(cluster.getConnection(address.host(), address.port()), () -> {});
    }

    @Override
    public RedisSocket connectSubscriber(Address address, Consumer<byte[]> onMessage) {
        return new SpringDataSubscriber(factory, this, onMessage);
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
    public int mostSockets() {
        return 1;
    }

    /** Stopping the factory closes its connections. */
    @Override
    public boolean isOutdated() {
        return clusterConnections.values().stream()
                .anyMatch(each -> each.lettuce() instanceof RedisChannelHandler<?, ?> handler && handler.isClosed());
    }

    @Override
    public void close() {
        clusterConnections.values().forEach(dedicated -> dedicated.spring().close());
    }

    private Dedicated dedicated() {
        RedisConnection spring = factory.getConnection();
        // In a pipeline Spring Data leaves its shared connection for one that it keeps until it is closed.
        spring.openPipeline();
        Object commands = spring.getNativeConnection();
        spring.closePipeline();
        return new Dedicated(spring, connectionOf(commands));
    }

    @SuppressWarnings("unchecked")
    private static StatefulConnection<byte[], byte[]> connectionOf(Object commands) {
        return ((AbstractRedisAsyncCommands<byte[], byte[]>) commands).getConnection();
    }

    private record Dedicated(RedisConnection spring, StatefulConnection<byte[], byte[]> lettuce) {}

    /** The application's connections reconnect, and send again whatever is not done. So a disconnect fails it all. */
    private final class Borrowed extends LettuceSocket implements RedisConnectionStateListener {

        private final StatefulRedisConnection<byte[], byte[]> lettuce;
        private final Runnable giveBack;
        private final Set<AsyncCommand<byte[], byte[], ?>> unanswered = ConcurrentHashMap.newKeySet();
        private volatile boolean broken;

        Borrowed(StatefulRedisConnection<byte[], byte[]> lettuce, Runnable giveBack) {
            super(lettuce, timeout, null);
            this.lettuce = lettuce;
            this.giveBack = giveBack;
            lettuce.addListener(this);
        }

        /** As one batch: where reads prefer replicas, Lettuce would send a lone {@code INFO} to one. */
        @Override
        void dispatch(List<AsyncCommand<byte[], byte[], ?>> batch) {
            for (AsyncCommand<byte[], byte[], ?> command : batch) {
                unanswered.add(command);
                Futures.when(command, (value, failure) -> unanswered.remove(command));
            }
            if (broken) {
                failUnanswered();
            } else {
                lettuce.dispatch(batch);
            }
        }

        @Override
        public void onRedisDisconnected(RedisChannelHandler<?, ?> handler) {
            failUnanswered();
        }

        @Override
        public boolean isOpen() {
            return !broken && lettuce.isOpen();
        }

        @Override
        public void close() {
            lettuce.removeListener(this);
            failUnanswered();
            giveBack.run();
        }

        private void failUnanswered() {
            broken = true;
            RuntimeException closed = new RedisConnectionException("The connection has closed");
            unanswered.forEach(command -> command.completeExceptionally(closed));
        }
    }
}
