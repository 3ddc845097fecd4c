package io.github.redislock.internal.link.blocking;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.redislock.internal.link.Call;
import java.time.Duration;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.ReturnType;
import org.springframework.data.redis.core.RedisCallback;
import org.springframework.data.redis.core.RedisTemplate;

/** One Redis command, in Spring Data's terms. On a pipelined connection it returns null, and is answered later. */
interface Command {
    Command INFO = of("INFO");
    Command ASKING = of("ASKING");

    @Nullable
    Object runOn(RedisTemplate<byte[], byte[]> redis);

    static Command setIfAbsent(byte[] key, byte[] value, Duration ttl) {
        return redis -> redis.opsForValue().setIfAbsent(key, value, ttl);
    }

    static Command evalSha(Call call) {
        return on(connection -> connection
                .scriptingCommands()
                .evalSha(bytes(call.script().sha1()), ReturnType.MULTI, call.keys().length, keysAndArgs(call)));
    }

    static Command eval(Call call) {
        return on(connection -> connection
                .scriptingCommands()
                .eval(bytes(call.script().text()), ReturnType.MULTI, call.keys().length, keysAndArgs(call)));
    }

    static Command of(String name, Object... args) {
        return on(connection ->
                connection.execute(name, Stream.of(args).map(Command::bytes).toArray(byte[][]::new)));
    }

    static byte[] bytes(Object word) {
        return word.toString().getBytes(UTF_8);
    }

    private static Command on(RedisCallback<@Nullable Object> callback) {
        return redis -> redis.execute(callback);
    }

    private static byte[][] keysAndArgs(Call call) {
        byte[][] all = Arrays.copyOf(call.keys(), call.keys().length + call.args().length);
        System.arraycopy(call.args(), 0, all, call.keys().length, call.args().length);
        return all;
    }
}
