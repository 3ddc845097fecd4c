package io.github.redislock.internal.link.lettuce;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.redislock.internal.link.Call;
import io.github.redislock.internal.time.Futures;
import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisCommandTimeoutException;
import io.lettuce.core.RedisConnectionException;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.NestedMultiOutput;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.protocol.ProtocolKeyword;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One socket. Replies come in order, so no command needs a timer: it is enough to know for how long the server has been
 * silent while it owed one.
 */
final class Session {
    static final ProtocolKeyword SENTINEL = () -> "SENTINEL".getBytes(UTF_8);

    final StatefulRedisConnection<byte[], byte[]> connection;
    private final Client client;
    private final Address address;
    private volatile @Nullable TemplateCalls template;
    private final AtomicInteger owed = new AtomicInteger();

    /** Set by any reply, and cleared by the watch. */
    private volatile boolean heard;

    private volatile boolean timedOut;
    private long silence;

    Session(Client client, Address address, StatefulRedisConnection<byte[], byte[]> connection) {
        this.client = client;
        this.address = address;
        this.connection = connection;
    }

    static CommandArgs<byte[], byte[]> args() {
        return new CommandArgs<>(ByteArrayCodec.INSTANCE);
    }

    /** Sends a command. A reply that is a single value comes as a list of one. */
    CompletableFuture<List<Object>> send(ProtocolKeyword type, CommandArgs<byte[], byte[]> args) {
        AsyncCommand<byte[], byte[], List<Object>> command =
                new AsyncCommand<>(new Command<>(type, new NestedMultiOutput<>(ByteArrayCodec.INSTANCE), args));
        CompletableFuture<List<Object>> reply = expect(command);
        try {
            connection.dispatch(command);
        } catch (RuntimeException e) {
            command.completeExceptionally(e);
        }
        return reply;
    }

    /** Runs a script, by its text if the server has said that it does not know the digest. */
    CompletableFuture<List<Object>> eval(Call call, boolean byText) {
        CommandArgs<byte[], byte[]> args =
                args().add(byText ? call.script().text() : call.script().sha1()).add(call.keys().length);
        for (byte[] key : call.keys()) {
            args.add(key);
        }
        for (byte[] arg : call.args()) {
            args.add(arg);
        }
        return send(byText ? CommandType.EVAL : CommandType.EVALSHA, args);
    }

    /** Makes the next command one for a slot that is moving here. Only {@link #onEventLoop} keeps the two together. */
    void asking() {
        Futures.when(send(CommandType.ASKING, args()), (reply, failure) -> {});
    }

    /** Sends commands with none of another thread's between them. */
    <T> CompletableFuture<T> onEventLoop(Supplier<CompletableFuture<T>> commands) {
        return CompletableFuture.completedFuture(this).thenComposeAsync(session -> commands.get(), client::onEventLoop);
    }

    <T> CompletableFuture<T> askingFirst(Supplier<CompletableFuture<T>> command) {
        return onEventLoop(() -> {
            asking();
            return command.get();
        });
    }

    TemplateCalls template() {
        TemplateCalls calls = template;
        if (calls == null) {
            calls = new TemplateCalls(this, client.commandTimeout, client.database);
            template = calls;
        }
        return calls;
    }

    static String text(Object bytes) {
        return new String((byte[]) bytes, UTF_8);
    }

    <T> CompletableFuture<T> expect(CompletionStage<T> command) {
        CompletableFuture<T> reply = new CompletableFuture<>();
        owe();
        Futures.when(command, (value, failure) -> {
            settled(true);
            boolean cut = failure instanceof CancellationException || (failure != null && timedOut);
            Futures.complete(
                    reply,
                    value,
                    !cut
                            ? failure
                            : timedOut
                                    ? new RedisCommandTimeoutException(
                                            "No answer from " + address + " within the command timeout")
                                    : new RedisConnectionException("The connection to " + address + " was closed"));
        });
        return reply;
    }

    void owe() {
        owed.incrementAndGet();
    }

    void settled(boolean byReply) {
        if (byReply) {
            heard = true;
        }
        owed.decrementAndGet();
    }

    boolean isIdle() {
        return owed.get() == 0;
    }

    /**
     * Called by the watch once each period. Returns for how long the server has been silent. Counting periods keeps a
     * pause of this process from being blamed on the server.
     */
    long silence(long period) {
        silence = heard || isIdle() ? -period : silence + period;
        heard = false;
        return Math.max(0, silence + period);
    }

    void close(boolean forSilence) {
        timedOut = forSilence;
        // Lettuce warns of a second close, and the client's shutdown may have been the first.
        if (!((RedisChannelHandler<?, ?>) connection).isClosed()) {
            Futures.when(connection.closeAsync(), (closed, failure) -> {});
        }
    }
}
