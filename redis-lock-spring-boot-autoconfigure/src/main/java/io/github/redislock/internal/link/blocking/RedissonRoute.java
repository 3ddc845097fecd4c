package io.github.redislock.internal.link.blocking;

import static java.util.stream.Collectors.toSet;

import io.github.redislock.internal.link.Errors;
import io.netty.channel.Channel;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.redisson.Redisson;
import org.redisson.client.RedisAskException;
import org.redisson.client.RedisClient;
import org.redisson.client.RedisConnection;
import org.redisson.client.RedisConnectionException;
import org.redisson.client.RedisRedirectException;
import org.redisson.client.codec.ByteArrayCodec;
import org.redisson.client.protocol.CommandData;
import org.redisson.client.protocol.RedisCommand;
import org.redisson.client.protocol.decoder.ObjectListReplayDecoder;
import org.redisson.connection.ClientConnectionsEntry;
import org.redisson.connection.ConnectionManager;
import org.redisson.connection.MasterSlaveEntry;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** Takes the primaries from Redisson, and connects to them outside its pool and its retries. */
final class RedissonRoute extends Route {
    private static final long PROBE_MILLIS = 500;

    private final ConnectionManager manager;

    private RedissonRoute(RedisConnectionFactory factory, ConnectionManager manager) {
        super(factory);
        this.manager = manager;
    }

    static Route of(RedisConnectionFactory factory, Object redisson) {
        ConnectionManager manager = ((Redisson) redisson).getCommandExecutor().getConnectionManager();
        // A client with lazy initialisation connects here, where it may block.
        manager.getEntrySet();
        return new RedissonRoute(factory, manager);
    }

    @Override
    @Nullable
    Object primaryOf(byte[] key) {
        MasterSlaveEntry shard = manager.getEntry(manager.calcSlot(key));
        return shard == null ? null : shard.getClient();
    }

    @Override
    Set<?> primaries() {
        return manager.getEntrySet().stream().map(MasterSlaveEntry::getClient).collect(toSet());
    }

    @Override
    Line open(Object primary, boolean mayWait) throws ExecutionException, InterruptedException {
        return connect((RedisClient) primary);
    }

    @Override
    void listen(byte[] channel, Consumer<byte[]> onMessage, Runnable onSubscribed) throws Exception {
        // Redisson's pub/sub connections drop an error reply, so a plain one finds out whether the channel is refused.
        OwnLine probe = connect(manager.getEntrySet().iterator().next().getClient());
        try {
            probe.connection
                    .async(PROBE_MILLIS, ByteArrayCodec.INSTANCE, command("SUBSCRIBE"), (Object) channel)
                    .get();
        } catch (ExecutionException e) {
            if (Errors.isRefusal(e)) {
                throw e;
            }
        } finally {
            probe.close();
        }
        super.listen(channel, onMessage, onSubscribed);
    }

    private OwnLine connect(RedisClient server) throws ExecutionException, InterruptedException {
        CompletableFuture<OwnLine> connecting =
                server.connectAsync().toCompletableFuture().thenApply(OwnLine::new);
        try {
            return connecting.get();
        } catch (InterruptedException e) {
            var unused = connecting.thenAccept(OwnLine::close);
            throw e;
        }
    }

    private static RedisCommand<List<Object>> command(String name) {
        return new RedisCommand<>(name, new ObjectListReplayDecoder<>());
    }

    private Redirect redirect(RedisRedirectException moved) {
        RedisClient target = manager.getEntrySet().stream()
                .flatMap(shard -> Stream.concat(
                        Stream.of(shard.getClient()),
                        shard.getAllEntries().stream().map(ClientConnectionsEntry::getClient)))
                .filter(client -> client.getAddr() != null && moved.getUrl().equals(client.getAddr()))
                .findFirst()
                .orElse(null);
        return new Redirect(moved, moved instanceof RedisAskException, target);
    }

    private final class OwnLine implements Line {
        private final Pipeline pipeline = new Pipeline();
        private final RedisConnection connection;
        // Written to directly: the connection would move to a new one after a break.
        private final Channel channel;
        private volatile List<CompletableFuture<Object>> awaited = List.of();

        OwnLine(RedisConnection connection) {
            this.connection = connection;
            this.channel = connection.getChannel();
            channel.closeFuture().addListener(closed -> close());
        }

        @Override
        public List<@Nullable Object> send(IntFunction<List<Command>> batch) throws InterruptedException {
            List<CompletableFuture<Object>> futures = new ArrayList<>();
            for (Pipeline.Words words : pipeline.fill(batch)) {
                CompletableFuture<Object> future = new CompletableFuture<>();
                futures.add(future);
                var unused = channel.write(
                        new CommandData<>(future, ByteArrayCodec.INSTANCE, command(words.name), words.args));
            }
            awaited = futures;
            channel.flush();
            if (!isOpen()) {
                close();
            }
            List<@Nullable Object> replies = new ArrayList<>();
            for (CompletableFuture<Object> future : futures) {
                try {
                    replies.add(future.get());
                } catch (ExecutionException e) {
                    if (e.getCause() instanceof RedisConnectionException broken) {
                        throw broken;
                    }
                    replies.add(e.getCause() instanceof RedisRedirectException moved ? redirect(moved) : e.getCause());
                }
            }
            return replies;
        }

        @Override
        public boolean isOpen() {
            return channel.isActive();
        }

        @Override
        public void close() {
            var unused = connection.closeAsync();
            RuntimeException closed = new RedisConnectionException("The connection to Redis has closed");
            awaited.forEach(future -> future.completeExceptionally(closed));
        }
    }
}
