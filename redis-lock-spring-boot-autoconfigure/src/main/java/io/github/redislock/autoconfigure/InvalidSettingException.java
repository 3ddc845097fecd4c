package io.github.redislock.autoconfigure;

import org.jspecify.annotations.Nullable;

/** Marks a refused setting, so that start-up can report it without a stack trace. */
final class InvalidSettingException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    InvalidSettingException(@Nullable String message, Throwable cause) {
        super(message, cause);
    }
}
