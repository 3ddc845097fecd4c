package io.github.redislock.internal.link.driver;

import static java.util.Objects.requireNonNull;

import io.github.redislock.internal.time.Futures;
import io.netty.channel.Channel;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.api.options.ObjectParams;
import org.redisson.api.options.PlainOptions;
import org.redisson.client.RedisAskException;
import org.redisson.client.RedisClient;
import org.redisson.client.RedisConnectionException;
import org.redisson.client.RedisException;
import org.redisson.client.RedisRedirectException;
import org.redisson.client.RedisTimeoutException;
import org.redisson.client.WriteRedisConnectionException;
import org.redisson.client.codec.ByteArrayCodec;
import org.redisson.client.protocol.CommandData;
import org.redisson.client.protocol.RedisCommand;
import org.redisson.client.protocol.decoder.ObjectListReplayDecoder;
import org.redisson.connection.ClientConnectionsEntry;
import org.redisson.connection.ConnectionManager;
import org.redisson.connection.MasterSlaveEntry;
import org.springframework.beans.BeanUtils;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.util.ClassUtils;

/** Takes the primaries from Redisson, and connects to them outside its pool and its retries. */
final class RedissonDriver implements Driver {

    private static final long PROBE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final RedisConnectionFactory factory;
    private final Redisson redisson;
    private final ConnectionManager manager;
    private final Object withoutRetries;

    RedissonDriver(RedisConnectionFactory factory, Object client, Duration timeout) {
        this.factory = factory;
        this.redisson = (Redisson) client;
        this.manager = redisson.getCommandExecutor().getConnectionManager();
        this.withoutRetries = redisson.getCommandExecutor()
                .copy((ObjectParams) PlainOptions.name("").retryAttempts(0).timeout(timeout));
        // A client with lazy initialisation connects here, where it may block.
        manager.getEntrySet();
    }

    @Override
    public Layout layout() {
        return new Layout.KnownToClient(
                key -> {
                    MasterSlaveEntry shard = manager.getEntry(manager.calcSlot(key));
                    return shard == null ? null : address(shard.getClient());
                },
                () -> manager.getEntrySet().stream()
                        .map(shard -> address(shard.getClient()))
                        .collect(Collectors.toSet()));
    }

    @Override
    public CommandSocket connect(Address address, Purpose purpose) throws Exception {
        CompletableFuture<OwnSocket> connecting = manager.getEntrySet().stream()
                .flatMap(shard -> Stream.concat(
                        Stream.of(shard.getClient()),
                        shard.getAllEntries().stream().map(ClientConnectionsEntry::getClient)))
                .filter(server -> address(server).equals(address))
                .findFirst()
                .orElseThrow(() -> new RedisConnectionException("Redisson does not know this server yet"))
                .connectAsync()
                .toCompletableFuture()
                .thenApply(OwnSocket::new);
        try {
            return connecting.get();
        } catch (InterruptedException e) {
            var unused = connecting.thenAccept(OwnSocket::close);
            throw e;
        }
    }

    @Override
    public RedisSocket connectSubscriber(Address address, Consumer<byte[]> onMessage) throws Exception {
        CommandSocket probe = connect(address, Purpose.SUBSCRIPTION);
        return new SpringDataSubscriber(factory, this, onMessage) {
            /**
             * Redisson's pub/sub connections drop an error reply, so a plain one finds out whether the channel is
             * refused.
             */
            @Override
            void subscribe(Command command) {
                Command trial = new Command(command.name, command.args);
                probe.send(List.of(trial));
                Futures.await(trial.reply(), PROBE_NANOS, true);
                boolean refused =
                        trial.state() == Command.State.ANSWERED && trial.reply().isCompletedExceptionally();
                probe.close();
                if (refused) {
                    Futures.when(trial.reply(), command::complete);
                } else {
                    super.subscribe(command);
                }
            }
        };
    }

    @Override
    public Throwable translate(Throwable failure) {
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
        if (cause instanceof RedisRedirectException moved) {
            String kind = moved instanceof RedisAskException ? "ASK " : "MOVED ";
            // Redisson knows its servers by their mapped addresses.
            var target = manager.getServiceManager().getNatMapper().map(moved.getUrl());
            return new ErrorReply(kind + moved.getSlot() + " " + target.getHost() + ":" + target.getPort(), moved);
        }
        boolean unanswered = cause instanceof RedisConnectionException
                || cause instanceof RedisTimeoutException
                || cause instanceof WriteRedisConnectionException;
        return cause instanceof RedisException && !unanswered ? new ErrorReply(cause.getMessage(), cause) : failure;
    }

    @Override
    public boolean multiplexes() {
        return true;
    }

    @Override
    public boolean mayUseCallersThread() {
        return false;
    }

    @Override
    public boolean isOutdated() {
        return redisson.isShutdown();
    }

    private static Address address(RedisClient server) {
        InetSocketAddress at = server.getAddr();
        return at == null || at.isUnresolved()
                ? new Address(
                        server.getConfig().getAddress().getHost(),
                        server.getConfig().getAddress().getPort())
                : new Address(at.getAddress().getHostAddress(), at.getPort());
    }

    private final class OwnSocket implements CommandSocket {

        private final org.redisson.client.RedisConnection connection;
        /** Written to directly: the connection would move to a new one after a break. */
        private final Channel channel;

        OwnSocket(org.redisson.client.RedisConnection connection) {
            this.connection = connection;
            this.channel = connection.getChannel();
            channel.closeFuture().addListener(closed -> close());
        }

        @Override
        public void send(List<Command> commands) {
            for (Command command : commands) {
                CompletableFuture<List<Object>> typed = new CompletableFuture<>();
                CompletableFuture<?> reply = typed;
                Futures.when(
                        reply,
                        (value, failure) -> command.complete(value, failure == null ? null : translate(failure)));
                var type = new RedisCommand<List<Object>>(command.name, new ObjectListReplayDecoder<>());
                var unused = channel.write(new CommandData<>(typed, ByteArrayCodec.INSTANCE, type, command.args));
            }
            channel.flush();
        }

        /**
         * Redisson has no Spring Data connection for one socket, so this one uses its pool, with retries off. The class
         * is named because it comes in a separate jar for each version of Spring Data.
         */
        @Override
        public RedisConnection connection() {
            Class<?> type = ClassUtils.resolveClassName(
                    "org.redisson.spring.data.connection.RedissonConnection", Redisson.class.getClassLoader());
            RedisConnection spring = (RedisConnection) BeanUtils.instantiateClass(
                    requireNonNull(ClassUtils.getConstructorIfAvailable(type, RedissonClient.class)), redisson);
            PrivateAccess.setExecutorOfRedisson(spring, withoutRetries);
            return spring;
        }

        @Override
        public Executor ioThread() {
            return channel.eventLoop();
        }

        @Override
        public boolean isOpen() {
            return channel.isActive();
        }

        @Override
        public void close() {
            var unused = connection.closeAsync();
        }
    }
}
