package io.github.redislock.internal.store;

import io.github.redislock.internal.link.Errors;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether to use a script on the keys of several locks. A proxy that routes by key rejects such a script, with
 * any wording. It is then left out for a while, and tried again.
 */
final class ScriptBackOff {

    private static final int USES_BETWEEN_TRIES = 1000;

    private final AtomicInteger toSkip = new AtomicInteger();

    boolean allowsUse() {
        return toSkip.get() == 0 || toSkip.getAndUpdate(n -> Math.max(0, n - 1)) == 0;
    }

    /** Returns whether the failure is the server's rejection. */
    boolean noteIfRejected(@Nullable Throwable failure) {
        boolean rejected = failure != null && Errors.isErrorReply(failure);
        if (rejected) {
            toSkip.set(USES_BETWEEN_TRIES);
        }
        return rejected;
    }
}
