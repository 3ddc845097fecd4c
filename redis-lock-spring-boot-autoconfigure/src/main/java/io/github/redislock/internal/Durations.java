package io.github.redislock.internal;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Pattern;
import org.springframework.format.datetime.standard.DurationFormatterUtils;

/** Reads the durations of settings and annotations. {@link Checks} checks their ranges. */
public final class Durations {
    private static final Pattern BARE_NUMBER = Pattern.compile("[+-]?0*[1-9]\\d*");
    private static final Pattern DIGIT = Pattern.compile("\\d");

    private Durations() {}

    /**
     * Reads {@code 30s}, {@code 3M}, {@code 1m30s}, {@code PT30S}, {@code 0} or {@code forever}. Anything else is an
     * {@link IllegalArgumentException} that begins with {@code what}.
     */
    public static Duration parse(String what, String text) {
        String value = text.strip().toLowerCase(Locale.ROOT);
        if (value.equals("forever")) {
            return ChronoUnit.FOREVER.getDuration();
        }
        if (BARE_NUMBER.matcher(value).matches()) {
            throw new IllegalArgumentException(what + " is " + Text.quote(text) + ", which has no unit. Write " + value
                    + "s for seconds or " + value + "ms for milliseconds");
        }
        String unreadable = what + " is " + Text.quote(text)
                + ", which is not a duration. Write a whole number and a unit (ms, s, m, h or d), such as 30s, or PT30S";
        // Spring reads an empty text or a lone sign as zero.
        if (!DIGIT.matcher(value).find()) {
            throw new IllegalArgumentException(unreadable);
        }
        try {
            return DurationFormatterUtils.detectAndParse(value);
        } catch (IllegalArgumentException | ArithmeticException e) {
            // Start-up reports lead with the deepest cause, and Spring's does not name the setting.
            IllegalArgumentException failure = new IllegalArgumentException(unreadable);
            failure.addSuppressed(e);
            throw failure;
        }
    }
}
