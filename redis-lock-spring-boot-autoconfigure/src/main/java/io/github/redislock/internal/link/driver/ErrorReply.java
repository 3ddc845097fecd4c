package io.github.redislock.internal.link.driver;

import org.jspecify.annotations.Nullable;

/** The server answered with an error. Every client's own exception for that is turned into this one. */
public final class ErrorReply extends RuntimeException {

    private static final long serialVersionUID = 1L;

    ErrorReply(@Nullable String text, Throwable cause) {
        super(String.valueOf(text), cause, false, false);
    }

    /** An error reply if the failure or one of its causes is of the client's type for them, and else the failure. */
    static Throwable findIn(Throwable failure, Class<? extends Throwable> type) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (type.isInstance(cause)) {
                return new ErrorReply(cause.getMessage(), cause);
            }
        }
        return failure;
    }
}
