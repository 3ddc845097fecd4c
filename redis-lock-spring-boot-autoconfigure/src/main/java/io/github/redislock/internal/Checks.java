package io.github.redislock.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The limits on what users pass in. Each failure is an {@link IllegalArgumentException} that begins with {@code what}.
 */
public final class Checks {
    private static final int MAX_NAME_BYTES = 4096;
    private static final Duration MILLISECOND = Duration.ofMillis(1);

    /** The shortest ttl. */
    public static final Duration MIN_TTL = Duration.ofMillis(100);

    /** The longest duration that an option takes. */
    public static final Duration TEN_YEARS = Duration.ofDays(3653);

    private Checks() {}

    public static String name(@Nullable String name) {
        return keyPart("A lock name", text("A lock name", name));
    }

    public static String text(String what, @Nullable String text) {
        if (given(what, text).isBlank()) {
            throw new IllegalArgumentException(what + " must not be blank");
        }
        return given(what, text);
    }

    public static String keyPart(String what, @Nullable String part) {
        String text = given(what, part);
        if (text.length() > MAX_NAME_BYTES / 3 && text.getBytes(UTF_8).length > MAX_NAME_BYTES) {
            throw new IllegalArgumentException(what + " must be at most 4 KiB in UTF-8; use a hash of the long part");
        }
        for (int i = 0; i < text.length(); ) {
            int codePoint = text.codePointAt(i);
            // UTF-8 would turn it into '?', and so give two names one key.
            if (codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE) {
                throw new IllegalArgumentException(what + " must be text, but has half a surrogate pair at index " + i);
            }
            i += Character.charCount(codePoint);
        }
        return text;
    }

    public static Duration ttl(String what, @Nullable Duration ttl) {
        return between(what, ttl, MIN_TTL, "100ms");
    }

    public static Duration positive(String what, @Nullable Duration duration) {
        return between(what, duration, MILLISECOND, "1ms");
    }

    public static Duration zeroOrMore(String what, @Nullable Duration duration) {
        return between(what, duration, Duration.ZERO, "0");
    }

    /** A wait has no upper limit. */
    public static Duration waitTime(String what, @Nullable Duration wait) {
        if (given(what, wait).isNegative()) {
            throw new IllegalArgumentException(what + " must be 0 or more, but is " + wait);
        }
        return given(what, wait);
    }

    public static int atLeastOne(String what, int count) {
        if (count < 1) {
            throw new IllegalArgumentException(what + " must be at least 1, but is " + count);
        }
        return count;
    }

    public static <T> T given(String what, @Nullable T value) {
        if (value == null) {
            throw new IllegalArgumentException(what + " must not be null");
        }
        return value;
    }

    private static Duration between(String what, @Nullable Duration value, Duration least, String leastText) {
        Duration duration = given(what, value);
        if (duration.compareTo(least) < 0 || duration.compareTo(TEN_YEARS) > 0) {
            throw new IllegalArgumentException(
                    what + " must be between " + leastText + " and ten years, but is " + Text.of(duration));
        }
        return duration;
    }
}
