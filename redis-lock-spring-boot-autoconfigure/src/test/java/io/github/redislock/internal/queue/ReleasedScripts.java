package io.github.redislock.internal.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.redislock.internal.link.Call;
import io.github.redislock.internal.link.Call.Script;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.core.io.ClassPathResource;
import org.springframework.data.redis.core.script.RedisScript;

/** Makes an instance queue and release as the first release does, which knows no weights and no ranges of tokens. */
final class ReleasedScripts {
    private static final Script ACQUIRE = load("acquire");
    private static final Script RELEASE = load("release");

    private ReleasedScripts() {}

    static Call translate(Call call) {
        String text = call.isSet() ? "" : call.script().text();
        byte[][] args = call.args();
        if (text.contains("local me, rest")) {
            return new Call(RELEASE, Arrays.copyOf(call.keys(), 4), args);
        }
        if (!text.contains("local me, ttl, patient")) {
            return call;
        }
        Stream<byte[]> place = Stream.empty();
        if (args.length > 4) {
            String[] fields = new String(args[6], UTF_8).split(" ", -1);
            place = Stream.concat(
                    Stream.of(args[4], args[5]),
                    Stream.of(fields[2].substring(10), fields[3], fields[4]).map(field -> field.getBytes(UTF_8)));
        }
        return new Call(
                ACQUIRE,
                Arrays.copyOf(call.keys(), 4),
                Stream.concat(Arrays.stream(args, 0, 3), place).toArray(byte[][]::new));
    }

    private static Script load(String name) {
        return new Script(
                RedisScript.of(new ClassPathResource("released-" + name + ".lua", ReleasedScripts.class), List.class));
    }
}
