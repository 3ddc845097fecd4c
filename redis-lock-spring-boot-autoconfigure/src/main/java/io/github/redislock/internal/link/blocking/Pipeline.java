package io.github.redislock.internal.link.blocking;

import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.core.types.Expiration;

/**
 * A pipelined connection for {@code RedisTemplate}, whose commands a line writes to a socket of its choice. Spring Data's
 * own pipelines will not do: Jedis has none on Cluster, Redisson's take no {@code WAIT} and send commands again, and
 * Lettuce's lose every reply when one is an error.
 */
final class Pipeline {
    private static final int LONGEST = 500;

    private final RedisConnection connection = (RedisConnection) Proxy.newProxyInstance(
            RedisConnection.class.getClassLoader(), new Class<?>[] {RedisConnection.class}, this::invoke);
    private final RedisTemplate<byte[], byte[]> redis = PrivateFactory.template(() -> connection);
    private List<Words> queued = new ArrayList<>();

    List<Words> fill(IntFunction<List<Command>> batch) {
        queued = new ArrayList<>();
        batch.apply(LONGEST).forEach(command -> command.runOn(redis));
        return queued;
    }

    // By name, as the parameters of "set" differ between versions of Spring Data.
    private @Nullable Object invoke(Object self, Method method, Object[] args) {
        switch (method.getName()) {
            case "stringCommands", "scriptingCommands" -> {
                return self;
            }
            case "isPipelined" -> {
                return true;
            }
            case "close" -> {}
            case "set" -> {
                Expiration ttl = (Expiration) (args[2] instanceof Expiration ? args[2] : args[3]);
                byte[] millis = Command.bytes(ttl.getExpirationTimeInMilliseconds());
                queued.add(new Words(
                        "SET", (byte[]) args[0], (byte[]) args[1], Command.bytes("NX"), Command.bytes("PX"), millis));
            }
            case "eval", "evalSha" ->
                queued.add(new Words(
                        method.getName().equals("eval") ? "EVAL" : "EVALSHA",
                        Stream.concat(Stream.of((byte[]) args[0], Command.bytes(args[2])), Stream.of((byte[][])
                                        args[3]))
                                .toArray(byte[][]::new)));
            case "execute" -> queued.add(new Words((String) args[0], (byte[][]) args[1]));
            default -> throw new UnsupportedOperationException(method.toString());
        }
        return null;
    }

    /** A command as it goes on the wire. */
    static final class Words {
        final String name;
        final byte[][] args;

        Words(String name, byte[]... args) {
            this.name = name;
            this.args = args;
        }
    }
}
