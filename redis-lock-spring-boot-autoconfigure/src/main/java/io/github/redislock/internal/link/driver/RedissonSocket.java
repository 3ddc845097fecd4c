package io.github.redislock.internal.link.driver;

import static java.util.Objects.requireNonNull;

import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import io.netty.channel.Channel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.redisson.Redisson;
import org.redisson.api.RFuture;
import org.redisson.api.RedissonClient;
import org.redisson.client.RedisAskException;
import org.redisson.client.RedisConnectionException;
import org.redisson.client.RedisException;
import org.redisson.client.RedisRedirectException;
import org.redisson.client.RedisTimeoutException;
import org.redisson.client.WriteRedisConnectionException;
import org.redisson.client.codec.ByteArrayCodec;
import org.redisson.client.codec.Codec;
import org.redisson.client.protocol.CommandData;
import org.redisson.client.protocol.RedisCommand;
import org.redisson.client.protocol.decoder.ObjectListReplayDecoder;
import org.redisson.command.CommandAsyncService;
import org.redisson.connection.NodeSource;
import org.springframework.beans.BeanUtils;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.util.ClassUtils;

/** One Redisson connection, outside its pool and its retries. */
final class RedissonSocket implements CommandSocket {

    private final Redisson redisson;
    private final org.redisson.client.RedisConnection connection;
    private final Channel channel;
    private final long timeoutMillis;

    RedissonSocket(Redisson redisson, org.redisson.client.RedisConnection connection, Duration timeout) {
        this.redisson = redisson;
        this.connection = connection;
        this.channel = withoutReconnects(connection);
        this.timeoutMillis = Clock.millis(Clock.nanos(timeout));
    }

    /** Redisson gives a connection a new channel after a break, unless the connection has been closed. */
    static Channel withoutReconnects(org.redisson.client.RedisConnection connection) {
        Channel channel = connection.getChannel();
        channel.closeFuture().addListener(closed -> {
            var unused = connection.closeAsync();
        });
        return channel;
    }

    static Throwable translate(Throwable failure) {
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
        if (cause instanceof RedisRedirectException moved) {
            String kind = moved instanceof RedisAskException ? "ASK " : "MOVED ";
            String target = moved.getUrl().getHost() + ":" + moved.getUrl().getPort();
            return new ErrorReply(kind + moved.getSlot() + " " + target, moved);
        }
        boolean unanswered = cause instanceof RedisConnectionException
                || cause instanceof RedisTimeoutException
                || cause instanceof WriteRedisConnectionException;
        return cause instanceof RedisException && !unanswered ? new ErrorReply(cause.getMessage(), cause) : failure;
    }

    /** A promise for Redisson to fulfil, which completes the command. */
    static <T> CompletableFuture<T> promiseOf(Command command) {
        CompletableFuture<T> promise = new CompletableFuture<>();
        Futures.when(promise, (value, failure) -> command.complete(value, failure == null ? null : translate(failure)));
        return promise;
    }

    @Override
    public void send(List<Command> commands) {
        for (Command command : commands) {
            var type = new RedisCommand<List<Object>>(command.name, new ObjectListReplayDecoder<>());
            var unused =
                    channel.write(new CommandData<>(promiseOf(command), ByteArrayCodec.INSTANCE, type, command.args));
        }
        channel.flush();
    }

    /** The class is named because it comes in a separate jar for each version of Spring Data. */
    @Override
    public RedisConnection connection() {
        Class<?> type = ClassUtils.resolveClassName(
                "org.redisson.spring.data.connection.RedissonConnection", Redisson.class.getClassLoader());
        RedisConnection spring = (RedisConnection) BeanUtils.instantiateClass(
                requireNonNull(ClassUtils.getConstructorIfAvailable(type, RedissonClient.class)), redisson);
        PrivateAccess.setExecutorOfRedisson(spring, new OnThisSocket());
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

    /** Redisson's own executor would choose the server by its own view, and send again after a failure. */
    private final class OnThisSocket extends CommandAsyncService {

        OnThisSocket() {
            super(redisson.getCommandExecutor(), false);
        }

        @Override
        public <V, R> RFuture<R> async(
                boolean readOnly,
                NodeSource source,
                Codec codec,
                RedisCommand<V> command,
                Object[] args,
                boolean ignoreRedirect,
                boolean noRetry) {
            return connection.async(timeoutMillis, codec, command, args);
        }
    }
}
