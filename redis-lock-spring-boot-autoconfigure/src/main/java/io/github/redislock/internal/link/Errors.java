package io.github.redislock.internal.link;

import io.github.redislock.internal.link.driver.ErrorReply;
import java.util.List;
import java.util.concurrent.CompletionException;
import org.springframework.core.NestedExceptionUtils;

/** Reads the failures of a link's calls. */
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

    /**
     * Whether the server's configuration is known to forbid the command, so that trying again cannot help. A refusal
     * with an unknown message is retried until the caller's wait ends.
     */
    public static boolean isRefusal(Throwable failure) {
        return REFUSALS.stream().anyMatch(refusal -> mentions(failure, refusal));
    }

    /** One line for a message. The link's own failures name the server, and their causes say what happened. */
    public static String describe(Throwable failure) {
        String outer = String.valueOf(unwrap(failure).getMessage());
        Throwable root = NestedExceptionUtils.getMostSpecificCause(failure);
        return outer.contains(String.valueOf(root.getMessage())) ? outer : outer + ": " + root;
    }

    /**
     * Whether Redis answered with an error. After any other failure except {@link NotSentException}, the call may have
     * run.
     */
    public static boolean isErrorReply(Throwable failure) {
        return unwrap(failure) instanceof ErrorReply;
    }

    /** The failure as it was before a future wrapped it. */
    public static Throwable unwrap(Throwable failure) {
        Throwable cause = failure.getCause();
        return failure instanceof CompletionException && cause != null ? cause : failure;
    }
}
