package io.github.redislock.internal.link.driver;

/** Lets a simulated link fail as a driver does. */
public final class ErrorReplies {

    private ErrorReplies() {}

    public static Throwable of(String text) {
        return new ErrorReply(text, new IllegalStateException(text));
    }
}
