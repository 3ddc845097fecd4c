package io.github.redislock.internal;

import java.time.Duration;

/** Wording for messages and logs. */
public final class Text {
    private static final int LONGEST = 200;

    private Text() {}

    /** Quotes a user's text so that it can neither forge a log line nor flood one. */
    public static String quote(String text) {
        StringBuilder quoted = new StringBuilder("'");
        text.codePoints().limit(LONGEST).forEach(c -> {
            if (Character.isISOControl(c) || c == 0x2028 || c == 0x2029) {
                quoted.append(String.format("\\u%04x", c));
            } else {
                quoted.appendCodePoint(c);
            }
        });
        return quoted.append(text.codePointCount(0, text.length()) > LONGEST ? "...'" : "'")
                .toString();
    }

    public static String of(Duration duration) {
        if (duration.toSeconds() == Long.MAX_VALUE) {
            return "forever";
        }
        boolean brief = duration.compareTo(Duration.ofMinutes(1)) < 0 && duration.compareTo(Duration.ofMinutes(-1)) > 0;
        return brief && duration.toNanosPart() != 0 ? duration.toMillis() + "ms" : duration.toSeconds() + "s";
    }
}
