package io.github.redislock.internal.link.blocking;

import static java.util.stream.Collectors.toSet;

import io.netty.channel.Channel;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.IntFunction;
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
        CompletableFuture<RedisConnection> connecting =
                ((RedisClient) primary).connectAsync().toCompletableFuture();
        try {
            return new OwnLine(connecting.get());
        } catch (InterruptedException e) {
            var unused = connecting.thenAccept(late -> new OwnLine(late).close());
            throw e;
        }
    }

    private Redirect redirect(RedisRedirectException moved) {
        RedisClient target = manager.getEntrySet().stream()
                .flatMap(shard -> shard.getAllEntries().stream())
                .map(ClientConnectionsEntry::getClient)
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
                RedisCommand<List<Object>> command = new RedisCommand<>(words.name, new ObjectListReplayDecoder<>());
                var unused = channel.write(new CommandData<>(future, ByteArrayCodec.INSTANCE, command, words.args));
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
