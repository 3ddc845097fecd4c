package io.github.redislock.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.redislock.internal.time.Clock;
import java.util.List;

/** The arguments and replies of the scripts, as bytes. */
final class Encoding {
    private static final byte[] ZERO = {'0'};

    private Encoding() {}

    static byte[] mode(Mode mode) {
        return mode.weight() == 1 ? number(mode.limit()) : bytes(mode.limit() + "*" + mode.weight());
    }

    static byte[] millis(long nanos) {
        return number(Clock.millis(nanos));
    }

    static byte[] number(long number) {
        return number == 0 ? ZERO : bytes(Long.toString(number));
    }

    static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    static String text(Object bytes) {
        return new String((byte[]) bytes, UTF_8);
    }

    static boolean isOne(List<Object> reply) {
        return (Long) reply.get(0) == 1;
    }
}
