package io.github.redislock.internal.link.blocking;

import static java.util.stream.Collectors.toSet;

import io.lettuce.core.AbstractRedisAsyncCommands;
import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisConnectionException;
import io.lettuce.core.RedisConnectionStateListener;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.models.partitions.Partitions;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.CommandOutput;
import io.lettuce.core.output.IntegerOutput;
import io.lettuce.core.output.NestedMultiOutput;
import io.lettuce.core.output.StatusOutput;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.ClusterSlotHashUtil;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** Lettuce behind a wrapper or a subclass, from which no factory can be derived: keeps two of its dedicated connections. */
final class LettuceRoute extends Route {
    private final @Nullable Partitions cluster;
    // On Cluster all primaries share the two, as they may come from the application's pool.
    private final Map<Boolean, Dedicated> shared = new ConcurrentHashMap<>();

    private LettuceRoute(RedisConnectionFactory factory, @Nullable Partitions cluster) {
        super(factory);
        this.cluster = cluster;
    }

    static Route of(RedisConnectionFactory factory, Object commands) {
        return new LettuceRoute(
                factory,
                connectionOf(commands) instanceof StatefulRedisClusterConnection<?, ?> nodes
                        ? nodes.getPartitions()
                        : null);
    }

    @Override
    @Nullable
    Object primaryOf(byte[] key) {
        if (cluster == null) {
            return ONLY;
        }
        RedisClusterNode node = cluster.getPartitionBySlot(ClusterSlotHashUtil.calculateSlot(key));
        return node == null ? null : node.getNodeId();
    }

    @Override
    Set<?> primaries() {
        return cluster == null
                ? super.primaries()
                : cluster.stream()
                        .filter(node -> !node.hasNoSlots())
                        .map(RedisClusterNode::getNodeId)
                        .collect(toSet());
    }

    @Override
    Line open(Object primary, boolean mayWait) {
        if (cluster == null) {
            Dedicated own = dedicated();
            return new GuardedLine(own.lettuce(), own.spring()::close);
        }
        var nodes = (StatefulRedisClusterConnection<byte[], byte[]>)
                shared.computeIfAbsent(mayWait, unused -> dedicated()).lettuce();
        return new GuardedLine(nodes.getConnection((String) primary), () -> {});
    }

    @Override
    void close() {
        shared.values().forEach(dedicated -> dedicated.spring().close());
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

    private Object errorReply(RedisCommandExecutionException error) {
        String[] words = String.valueOf(error.getMessage()).split(" ", -1);
        if (cluster == null || !(words[0].equals("MOVED") || words[0].equals("ASK"))) {
            return error;
        }
        int colon = words[2].lastIndexOf(':');
        RedisClusterNode node =
                cluster.getPartition(words[2].substring(0, colon), Integer.parseInt(words[2].substring(colon + 1)));
        return new Redirect(error, words[0].equals("ASK"), node == null ? null : node.getNodeId());
    }

    private record Dedicated(RedisConnection spring, StatefulConnection<byte[], byte[]> lettuce) {}

    /** Fails its commands at a disconnect, which keeps Lettuce from sending them again. */
    private final class GuardedLine implements Line, RedisConnectionStateListener {
        private final Pipeline pipeline = new Pipeline();
        private final StatefulConnection<byte[], byte[]> connection;
        private final Runnable onClose;
        private volatile List<AsyncCommand<byte[], byte[], ?>> awaited = List.of();

        GuardedLine(StatefulConnection<byte[], byte[]> connection, Runnable onClose) {
            this.connection = connection;
            this.onClose = onClose;
            connection.addListener(this);
        }

        @Override
        public List<@Nullable Object> send(IntFunction<List<Command>> batch) throws Exception {
            List<AsyncCommand<byte[], byte[], ?>> commands = new ArrayList<>();
            pipeline.fill(batch).forEach(words -> commands.add(command(words)));
            awaited = commands;
            connection.dispatch(commands);
            List<@Nullable Object> replies = new ArrayList<>();
            for (AsyncCommand<byte[], byte[], ?> command : commands) {
                try {
                    replies.add(command.get());
                } catch (ExecutionException e) {
                    if (!(e.getCause() instanceof RedisCommandExecutionException error)) {
                        throw e;
                    }
                    replies.add(errorReply(error));
                }
            }
            return replies;
        }

        private static AsyncCommand<byte[], byte[], ?> command(Pipeline.Words words) {
            ByteArrayCodec codec = ByteArrayCodec.INSTANCE;
            CommandType type = CommandType.valueOf(words.name);
            CommandOutput<byte[], byte[], ?> output = switch (type) {
                case EVAL, EVALSHA -> new NestedMultiOutput<>(codec);
                case WAIT -> new IntegerOutput<>(codec);
                default -> new StatusOutput<>(codec);
            };
            CommandArgs<byte[], byte[]> args = new CommandArgs<>(codec);
            Stream.of(words.args).forEach(args::add);
            return new AsyncCommand<>(new io.lettuce.core.protocol.Command<>(type, output, args));
        }

        @Override
        public void onRedisDisconnected(RedisChannelHandler<?, ?> handler) {
            RuntimeException closed = new RedisConnectionException("The connection to Redis has closed");
            awaited.forEach(command -> command.completeExceptionally(closed));
        }

        @Override
        public boolean isOpen() {
            return connection.isOpen();
        }

        @Override
        public void close() {
            connection.removeListener(this);
            awaited.forEach(command -> command.cancel(false));
            onClose.run();
        }
    }
}
