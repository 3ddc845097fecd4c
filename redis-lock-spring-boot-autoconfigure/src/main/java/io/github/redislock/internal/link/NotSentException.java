package io.github.redislock.internal.link;

import org.jspecify.annotations.Nullable;

/** A command never left this process, so it needs no undoing. */
public sealed class NotSentException extends RuntimeException permits OverloadException {
    private static final long serialVersionUID = 1L;

    public NotSentException(String message, @Nullable Throwable cause) {
        super(message, cause, false, false);
    }
}
