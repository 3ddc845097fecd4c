package io.github.redislock.internal.link;

/** A call was refused because too many others are waiting to be sent. The message names the limit. */
public final class OverloadException extends NotSentException {

    private static final long serialVersionUID = 1L;

    public OverloadException(String message) {
        super(message, null);
    }
}
