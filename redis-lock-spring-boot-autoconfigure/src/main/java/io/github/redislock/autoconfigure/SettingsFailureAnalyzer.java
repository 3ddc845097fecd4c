package io.github.redislock.autoconfigure;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;

/** Explains a start-up that failed on one of the lock's settings. */
final class SettingsFailureAnalyzer implements FailureAnalyzer {
    /** What the YAML parser says of {@code key-prefix: lock:}, before any of our code has run. */
    private static final Pattern UNQUOTED_PREFIX = Pattern.compile(
            "mapping values are not allowed here\\R.*\\R.*key-?prefix: .*:\\s", Pattern.CASE_INSENSITIVE);

    @Override
    public @Nullable FailureAnalysis analyze(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            String message = String.valueOf(cause.getMessage());
            if (cause instanceof InvalidSettingException) {
                return new FailureAnalysis(message, "Correct the setting in your application's configuration.", cause);
            }
            if (UNQUOTED_PREFIX.matcher(message).lookingAt()) {
                return new FailureAnalysis(
                        "YAML cannot read a key-prefix that ends with a colon and has no quotes: " + message,
                        "Put the value in quotes, as in key-prefix: \"lock:\" for redis-lock.key-prefix.",
                        cause);
            }
        }
        return null;
    }
}
