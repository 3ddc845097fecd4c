package io.github.redislock.internal.link.driver;

import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import io.lettuce.core.RedisAsyncCommandsImpl;
import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.NestedMultiOutput;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.protocol.ProtocolKeyword;
import io.lettuce.core.protocol.RedisCommand;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.lettuce.LettuceConnection;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionProvider;

/** One Lettuce connection. */
class LettuceSocket implements CommandSocket {

    static final LettuceConnectionProvider NO_OTHER_CONNECTION = new LettuceConnectionProvider() {
        @Override
        public <T extends StatefulConnection<?, ?>> CompletionStage<T> getConnectionAsync(Class<T> type) {
            throw new UnsupportedOperationException("A lock uses no pipeline, transaction or blocking command");
        }
    };

    private static final ProtocolKeyword SENTINEL = () -> Command.bytes("SENTINEL");

    private final StatefulRedisConnection<byte[], byte[]> lettuce;
    private final @Nullable Executor eventLoop;
    private final RedisConnection spring;
    private final RedisConnection uninterruptible;

    LettuceSocket(StatefulRedisConnection<byte[], byte[]> lettuce, Duration timeout, @Nullable Executor eventLoop) {
        this.lettuce = lettuce;
        this.eventLoop = eventLoop;
        this.spring = springConnection(timeout, true);
        this.uninterruptible = springConnection(timeout, false);
    }

    /** With no pipeline, transaction or subscription it has no state, so all threads share one and never close it. */
    private RedisConnection springConnection(Duration timeout, boolean interruptible) {
        var commands = new RedisAsyncCommandsImpl<>(lettuce, ByteArrayCodec.INSTANCE) {
            @Override
            public <T> AsyncCommand<byte[], byte[], T> dispatch(RedisCommand<byte[], byte[], T> command) {
                var reply = interruptible ? new AsyncCommand<>(command) : new UninterruptibleCommand<>(command);
                LettuceSocket.this.dispatch(List.of(reply));
                return reply;
            }
        };
        return new LettuceConnection(null, NO_OTHER_CONNECTION, Clock.millis(Clock.nanos(timeout)), 0) {
            @Override
            protected RedisClusterAsyncCommands<byte[], byte[]> getAsyncDedicatedConnection() {
                return commands;
            }

            @Override
            public void close() {}
        };
    }

    static Throwable translate(Throwable failure) {
        return ErrorReply.findIn(failure, RedisCommandExecutionException.class);
    }

    static void relay(CompletionStage<?> reply, Command command) {
        Futures.when(reply, (value, failure) -> command.complete(value, failure == null ? null : translate(failure)));
    }

    @Override
    public void send(List<Command> commands) {
        List<AsyncCommand<byte[], byte[], ?>> batch = new ArrayList<>(commands.size());
        for (Command command : commands) {
            ProtocolKeyword type = command.name.equals("SENTINEL") ? SENTINEL : CommandType.valueOf(command.name);
            CommandArgs<byte[], byte[]> args = new CommandArgs<>(ByteArrayCodec.INSTANCE);
            for (byte[] arg : command.args) {
                args.add(arg);
            }
            var reply = new AsyncCommand<>(new io.lettuce.core.protocol.Command<>(
                    type, new NestedMultiOutput<>(ByteArrayCodec.INSTANCE), args));
            relay(reply, command);
            batch.add(reply);
        }
        dispatch(batch);
    }

    void dispatch(List<AsyncCommand<byte[], byte[], ?>> batch) {
        batch.forEach(lettuce::dispatch);
    }

    @Override
    public RedisConnection uninterruptibleConnection() {
        return uninterruptible;
    }

    @Override
    public RedisConnection connection() {
        return spring;
    }

    @Override
    public @Nullable Executor ioThread() {
        return eventLoop;
    }

    @Override
    public boolean isOpen() {
        return lettuce.isOpen();
    }

    @Override
    public void close() {
        // Lettuce warns of a second close, and the client's shutdown may have been the first.
        if (!((RedisChannelHandler<?, ?>) lettuce).isClosed()) {
            var unused = lettuce.closeAsync();
        }
    }

    /** Spring Data waits for a reply with {@code await}, and reads it only then. */
    private static final class UninterruptibleCommand<T> extends AsyncCommand<byte[], byte[], T> {

        UninterruptibleCommand(RedisCommand<byte[], byte[], T> command) {
            super(command);
        }

        @Override
        public boolean await(long timeout, TimeUnit unit) {
            return Futures.await(this, unit.toNanos(timeout), false);
        }
    }
}
