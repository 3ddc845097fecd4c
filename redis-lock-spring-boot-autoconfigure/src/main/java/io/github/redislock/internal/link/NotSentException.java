package io.github.redislock.internal.link;

import org.jspecify.annotations.Nullable;

/** A command never left this process, as there was no connection, so it needs no undoing. */
public final class NotSentException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public NotSentException(String message, @Nullable Throwable cause) {
        super(message, cause, false, false);
    }
}
