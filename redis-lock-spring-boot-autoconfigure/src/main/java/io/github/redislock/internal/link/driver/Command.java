package io.github.redislock.internal.link.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.redislock.internal.time.Futures;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One command as it goes on the wire, and its reply. A single value comes as a list of one, and nil as an empty list. */
public final class Command {

    final String name;
    final byte[][] args;
    private final CompletableFuture<List<Object>> reply = new CompletableFuture<>();
    private volatile State state = State.OWED;
    private long blocksFor;

    public Command(String name, byte[]... args) {
        this.name = name;
        this.args = args;
    }

    /** Takes byte arrays as they are, and anything else as text. */
    public static Command of(String name, Object... args) {
        return new Command(name, Stream.of(args).map(Command::bytes).toArray(byte[][]::new));
    }

    /** A {@code WAIT} for this many replicas. */
    public static Command waitFor(int replicas, long nanos) {
        // Zero would mean for ever.
        Command command = of("WAIT", replicas, Math.max(1, TimeUnit.NANOSECONDS.toMillis(nanos)));
        command.blocksFor = nanos;
        return command;
    }

    public static byte[] bytes(Object word) {
        return word instanceof byte[] raw ? raw : word.toString().getBytes(UTF_8);
    }

    public static String text(Object word) {
        return word instanceof byte[] raw ? new String(raw, UTF_8) : word.toString();
    }

    /** Whoever completes this ends the wait for the reply, but the socket still owes it. */
    public CompletableFuture<List<Object>> reply() {
        return reply;
    }

    public boolean succeeded() {
        return reply.isDone() && !reply.isCompletedExceptionally();
    }

    /** The reply as text. Throws if it was an error. */
    public List<String> words() {
        return reply.join().stream().map(Command::text).toList();
    }

    public State state() {
        return state;
    }

    /** For how many nanoseconds a healthy server may keep the reply back. */
    public long blocksFor() {
        return blocksFor;
    }

    /** Takes the server's reply, or else a failure: an {@link ErrorReply}, or whatever broke the socket. */
    public void complete(@Nullable Object value, @Nullable Throwable failure) {
        state = failure == null || failure instanceof ErrorReply ? State.ANSWERED : State.LOST;
        Futures.complete(reply, failure == null ? asList(value) : null, failure);
    }

    private static List<Object> asList(@Nullable Object value) {
        List<Object> items = new ArrayList<>(4);
        for (Object item : value instanceof List<?> list ? list : Collections.singleton(value)) {
            if (item instanceof Map.Entry<?, ?> pair) {
                // Under RESP3, Jedis gives a map as pairs.
                Collections.addAll(items, pair.getKey(), pair.getValue());
            } else if (item != null) {
                items.add(item);
            }
        }
        return items;
    }

    public enum State {
        OWED,
        ANSWERED,
        LOST
    }
}
