package io.github.redislock.internal.link;

import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** A command never left this process, so it needs no undoing. */
public sealed class NotSentException extends RuntimeException permits OverloadException {

    private static final long serialVersionUID = 1L;

    public NotSentException(String message, @Nullable Throwable cause) {
        super(message, cause, false, false);
    }

    /** Adds the cause's own words to the message. */
    static NotSentException because(String what, @Nullable Throwable cause) {
        if (cause == null) {
            return new NotSentException(what, null);
        }
        Object why = cause instanceof NotSentException
                ? cause.getMessage()
                : NestedExceptionUtils.getMostSpecificCause(cause);
        return new NotSentException(what + ": " + why, cause);
    }

    static NotSentException linkClosed() {
        return new NotSentException("The link to Redis is closed", null);
    }
}
