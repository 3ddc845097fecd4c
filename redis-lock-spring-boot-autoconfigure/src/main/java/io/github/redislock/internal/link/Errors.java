package io.github.redislock.internal.link;

import java.util.List;
import java.util.concurrent.CompletionException;

/** Reads Redis's error replies out of any client's exceptions. */
public final class Errors {
    private static final List<String> REFUSALS = List.of(
            "NOPERM",
            "NOAUTH",
            "WRONGPASS",
            "unknown command",
            "can't run this command",
            "command not allowed",
            "invalid password",
            "DB index is out of range",
            "can't access at least one of the keys",
            "ACL failure in script");

    private Errors() {}

    /** Whether the failure or any of its causes mentions this text. */
    public static boolean mentions(Throwable failure, String text) {
        for (Throwable t = failure; t != null; t = t.getCause()) {
            String message = t.getMessage();
            if (message != null && message.contains(text)) {
                return true;
            }
        }
        return false;
    }

    /** Whether the server's configuration forbids the command, so that trying again is of no use. */
    public static boolean isRefusal(Throwable failure) {
        return REFUSALS.stream().anyMatch(refusal -> mentions(failure, refusal));
    }

    /** The failure as it was before a future wrapped it. */
    public static Throwable unwrap(Throwable failure) {
        Throwable cause = failure.getCause();
        return failure instanceof CompletionException && cause != null ? cause : failure;
    }
}
